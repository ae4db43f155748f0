package embedding

import (
	"context"

	"runexp/grader"
	"runexp/grader/internal/grades"
	"runexp/grader/internal/linear"
)

func (x examples) rows() []linear.Row {
	rows := make([]linear.Row, len(x.features))
	for i, features := range x.features {
		rows[i] = linear.Dense(features)
	}
	return rows
}

func (l *learner) fitLogistic(ctx context.Context, x examples) (gradeFunc, error) {
	options := linear.Options{L2: l.options.Penalty, Weights: x.weights}
	model, err := linear.FitLogistic(ctx, x.rows(), x.classes, len(l.spec.Labels), options)
	if err != nil {
		return nil, err
	}
	return func(_ *grader.Question, features []float64) grader.Grade {
		return grades.OfClasses(l.spec.Labels, model.Probabilities(linear.Dense(features)))
	}, nil
}

func (l *learner) fitRidge(ctx context.Context, x examples) (gradeFunc, error) {
	rows := x.rows()
	model, err := linear.FitRidge(ctx, rows, x.shares, linear.Options{L2: l.options.Penalty})
	if err != nil {
		return nil, err
	}
	residuals := make([]float64, len(rows))
	for i, row := range rows {
		residuals[i] = x.shares[i] - model.Predict(row)
	}
	spread := grades.Spread(residuals)
	return func(q *grader.Question, features []float64) grader.Grade {
		return grades.OfShare(*q.Scale, model.Predict(linear.Dense(features)), spread)
	}, nil
}
