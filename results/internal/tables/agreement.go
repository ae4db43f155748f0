package tables

import (
	"fmt"

	"runexp/internal/table"
	"runexp/results/internal/scores"
)

func agreementTable(e *experiment) *table.Table {
	t := table.New("Agreement with the true scores, as the mean over seeds", "System", "Data", "Test").
		Numbers("", "Pearson", "Spearman", "RMSE", "QWK", "QWK by question")
	for _, s := range e.Systems() {
		for _, set := range scores.Plain(s.TestSets) {
			addAgreementRow(e, t, s, set)
		}
	}
	return t
}

func addAgreementRow(e *experiment, t *table.Table, s *scores.System, set scores.TestSet) {
	means := scores.MeanAgreement(s, set)
	values := []any{e.labelled(t, s, set), e.names.data(set.Data), splitName(set)}
	for _, metric := range []string{"pearson", "spearman", "rmse", "qwk", "mean_qwk"} {
		text := ""
		if mean, defined := means[metric]; defined {
			text = fmt.Sprintf("%.3f", mean)
		}
		values = append(values, text)
	}
	if len(means) > 0 {
		t.Add(values...)
	}
}
