package compute

import "math"

// Attention sets Y = dropout(softmax(Scale·scores))·V for each example and head, where query i gives key j the score
// Qᵢ·Kⱼ. Q and Y have a row for each token, or one for each example, at the place of its picked token. K and V have a
// row for each token or, if Q has one for each example, may have too: then a query has one key, and Reach and the
// relative terms are not given.
//
// K and V may have fewer heads than Q. Each then serves a group of Q's neighbouring heads.
type Attention struct {
	Y, Q, K, V Matrix
	// The fused biases of the layers that gave Q, K and V: all three or none. There are none with grouped heads, a
	// Reach, relative terms or one key.
	QBias, KBias, VBias Param

	Heads    int  // of Q
	Unscaled bool // Scale is 1
	Reach
	Relative
	Dropout Dropout
	// Stats is a Float buffer of Q.Rows·Heads·2 elements, in which a device may
	// keep what AttentionGrad needs.
	Stats Buffer
}

// Reach says which keys a query sees. With the zero value it sees all of its example's.
type Reach struct {
	Causal bool // none after itself
	Window int  // unless it is 0, none farther away than this
}

// Keys returns those of n keys that the query at some place sees.
func (r Reach) Keys(query, n int) Span {
	keys := Span{Hi: n}
	if r.Window > 0 {
		keys = Span{Lo: max(0, query-r.Window), Hi: min(n, query+r.Window+1)}
	}
	if r.Causal {
		keys.Hi = query + 1
	}
	return keys
}

// Relative has the terms that a score may gain from how far key j lies after query i. Each table has at least two
// rows for each token of the longest example, and is read at m = rows/2 + j − i. There are none with grouped heads or
// a Reach. At most one of these three sets is given:
//
//   - DeBERTa's PQ and PK add Qᵢ·PKₘ + Kⱼ·PQₘ.
//   - XLNet's PK, PositionQ, SegmentQ and SegmentK add PositionQᵢ·PKₘ + SegmentQᵢ·SegmentKₛ, where s is 0 if both
//     tokens are in one segment and otherwise 1.
//   - T5's Buckets and Bias add Bias[Buckets[m], head].
type Relative struct {
	PQ, PK              Matrix
	PositionQ, SegmentQ Matrix // shaped as Q
	SegmentK            Param  // (2, Q.Cols)
	Buckets             []int32
	Bias                Param // (buckets, Heads)
}

// HeadSize returns the columns of one head.
func (op Attention) HeadSize() int { return op.Q.Cols / op.Heads }

// Group returns how many heads of Q share one of K and V.
func (op Attention) Group() int { return op.Q.Cols / op.K.Cols }

// Scale returns what the scores are multiplied by: 1/√d for heads of size d, and 1/√(3d) in DeBERTa.
func (op Attention) Scale() float32 {
	switch {
	case op.Unscaled:
		return 1
	case op.PQ.Len > 0:
		return float32(1 / math.Sqrt(float64(3*op.HeadSize())))
	}
	return float32(1 / math.Sqrt(float64(op.HeadSize())))
}

// AttentionGrad follows Attention. From DY it sets the gradients of the matrices that were given, and adds to those of
// the parameters that learn.
type AttentionGrad struct {
	Attention
	DY, DQ, DK, DV                  Matrix
	DPQ, DPK, DPositionQ, DSegmentQ Matrix
}
