package features

// A likeness has the similarity of every two words of an answer and a reference. That is 1 for the same stem, and else
// Dice's coefficient of the character bigrams.
type likeness struct {
	answer, reference []word
	places            []int // of each of the answer's words and then the reference's, among the distinct ones
	distinct          int
	similarities      []float64 // (distinct, distinct)
}

func newLikeness(answer, reference []word) likeness {
	l := likeness{answer: answer, reference: reference}
	placeOf := map[string]int{}
	var distinct []word
	for _, words := range [][]word{answer, reference} {
		for _, w := range words {
			if _, seen := placeOf[w.token]; !seen {
				placeOf[w.token] = len(distinct)
				distinct = append(distinct, w)
			}
			l.places = append(l.places, placeOf[w.token])
		}
	}
	l.distinct = len(distinct)
	l.similarities = make([]float64, l.distinct*l.distinct)

	// Most pairs share no bigram, so each word meets only the earlier ones that have one of its own.
	holders := map[uint32][]int{}
	for i, w := range distinct {
		row := l.row(i)
		for _, bigram := range w.bigrams {
			earlier := holders[bigram]
			for _, j := range earlier {
				row[j]++
			}
			holders[bigram] = append(earlier, i)
		}
		row[i] = 1
		for j, shared := range row[:i] {
			switch {
			case shared == 0:
			case w.stem == distinct[j].stem:
				row[j] = 1
			default:
				row[j] = 2 * shared / float64(len(w.bigrams)+len(distinct[j].bigrams))
			}
			l.row(j)[i] = row[j]
		}
	}
	return l
}

func (l likeness) row(place int) []float64 { return l.similarities[place*l.distinct:][:l.distinct] }

// between takes the index of a word in the answer, and that of one in the reference.
func (l likeness) between(a, r int) float64 { return l.row(l.places[a])[l.places[len(l.answer)+r]] }
