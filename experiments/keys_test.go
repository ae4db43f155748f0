package experiments

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/experiments/internal/plan"
	"runexp/grader"
	"runexp/internal/chat/chattest"
	. "runexp/internal/testenv"
)

// harmless returns the keys, or their starts, that change no run.
func harmless() map[string]string {
	return map[string]string{
		"name":           "names the report's folder",
		"report.":        "only says what to show",
		"monitor.":       "only says where to log",
		"slurm.":         "only says where to run",
		"store.":         "only says what to keep",
		"variants.NAME":  "holds other keys",
		"model.revision": "picks the files, whose digest is in the name",
		"data.columns.":  "picks the texts and the grades, which are in the name",
		"data.encoding":  "gives texts, which are in the name",
		"data.questions": "gives texts, which are in the name",

		"data.keep_zeros": "gives grades, which are in the name",

		"sampling.timeout": "only says when to give up",

		"predict.precision": "names the evaluations, and changes no run",

		"cost.fitted_to": "only says where the costs came from",

		"llm.url":                 "only says where the model is",
		"llm.key_variable":        "only says how to be let in",
		"llm.concurrency":         "only sets the pace",
		"llm.requests_per_minute": "only sets the pace",
		"llm.timeout":             "only says when to give up",
		"llm.retries":             "only says when to give up",
	}
}

// A keyCase changes one key of a config in which that key has an effect.
type keyCase struct {
	value string
	base  []string
}

func keyCases(t *testing.T) map[string]keyCase {
	dir := t.TempDir()
	file := func(name, text string) string { return filepath.ToSlash(Write(t, filepath.Join(dir, name), text)) }
	sheet := "id,question_id,question,reference,reference_2,answer,grade\n"
	for i := range 120 {
		grade := fmt.Sprint(i % 3)
		if i == 0 {
			grade = ""
		}
		sheet += fmt.Sprintf("a%d,q%d,Why %[2]d?,So.,Thus.,Since %[1]d,%[3]s\n", i, i%10, grade)
	}
	own := []string{"data.sets=" + file("own.csv", sheet)}
	ranged := []string{"train={trials=2, learning_rate={uniform=[0.1, 0.2]}}"}
	active := []string{"sampling.strategies=margin"}
	instant := []string{"model.kind=instant", "instant.embeddings=none"}
	translating := []string{"augment.languages=German", "llm.model=mock", "llm.url=" + chattest.New(t, nil).URL}
	llm := []string{"model.kind=llm", "llm.url=http://localhost/v1", "llm.model=a"}
	embedding := []string{"model.kind=embedding", "embedding.encoder=" + filepath.ToSlash(Path("tiny-bert"))}
	lstm := []string{"model.kind=lstm", "lstm.vectors=" + file("vectors.txt", "gap 1 0\nbulb 0 1\n")}
	features := []string{"model.kind=features"}
	writer := []string{"model.name=" + filepath.ToSlash(Path("tiny-llama"))}
	swapped := Copy(t, "tiny-roberta")
	Write(t, filepath.Join(swapped, "config.json"), Read(t, swapped, "config.json")+"\n")
	predicted := "answer_id,predicted\nnobody,correct\n"
	predictedBase := []string{"model.predictions=" + file("a.csv", predicted)}
	moreGrades := file("more.csv", "id,question_id,answer,grade\na0,q0,Since 0,1\n")
	other := []string{"data.sets=" + file("other.csv", strings.ReplaceAll(sheet, "Since", "As"))}
	timed := []string{"sampling.budgets=5m", "cost={question='20s', answer='5s'}"}
	times := "question_id,seconds,turn\n"
	for turn := range 9 {
		times += fmt.Sprintf("q%d,20,%d\n", turn%3, turn)
	}
	return map[string]keyCase{
		"cost.question":           {"10s", timed},
		"cost.answer":             {"10s", timed},
		"cost.from":               {file("times.csv", times), timed},
		"seeds":                   {value: "2"},
		"model.name":              {value: swapped},
		"embedding.encoder":       {value: swapped, base: embedding},
		"embedding.neighbours":    {value: "3", base: embedding},
		"embedding.penalty":       {value: "2", base: embedding},
		"model.kind":              {value: "overlap"},
		"model.baseline":          {value: "overlap", base: []string{"model.baseline=majority"}},
		"model.classes.NAME":      {value: "{ENTAILMENT='neutral', NEUTRAL='entailment'}"},
		"model.predictions":       {file("b.csv", predicted+"x,correct"), predictedBase},
		"instant.embeddings":      {Path("tiny-bert"), instant},
		"instant.also":            {Path("tiny-deberta"), instant},
		"instant.strong":          {Path("tiny-deberta"), instant},
		"instant.features":        {"0.2", instant},
		"instant.prior":           {"held-out", instant},
		"instant.decide":          {"likeliest", instant},
		"instant.stack":           {"0.5", instant},
		"features.model":          {"trees", features},
		"features.per_question":   {"false", features},
		"features.embeddings":     {Path("tiny-bert"), features},
		"features.balance":        {"0", features},
		"features.l2":             {"2", features},
		"features.trees":          {"5", features},
		"lstm.vectors":            {Path("tiny-bert"), lstm},
		"lstm.max_words":          {"1", lstm},
		"lstm.reads":              {"answer", lstm},
		"lstm.pooling":            {"attention", lstm},
		"lstm.hidden":             {"8", lstm},
		"lstm.dropout":            {"0.1", lstm},
		"lstm.epochs":             {"2", lstm},
		"lstm.batch_size":         {"2", lstm},
		"lstm.learning_rate":      {"0.1", lstm},
		"lstm.tune":               {"true", lstm},
		"lstm.balanced":           {"false", lstm},
		"llm.model":               {"b", llm},
		"llm.extra":               {`'{"top_k": 1}'`, llm},
		"llm.system":              {"Grade.", llm},
		"llm.prompt":              {"'{answer}'", llm},
		"llm.examples":            {"1", llm},
		"llm.max_chars":           {"9", llm},
		"llm.max_tokens":          {"9", llm},
		"llm.logprobs":            {"0", llm},
		"llm.reminders":           {"0", llm},
		"input.prompt":            {"'Is {answer} right?'", writer},
		"model.words.NAME":        {"{correct='no', contradictory='yes', incorrect='maybe'}", writer},
		"input.premise":           {value: "answer"},
		"input.hypothesis":        {"['reference', 'question']", []string{"input.premise=answer"}},
		"input.separator":         {value: "'; '"},
		"input.max_tokens":        {value: "30"},
		"input.graded_references": {value: "1"},
		"data.sets":               {value: file("own.csv", sheet)},
		"data.graded":             {moreGrades, append(own, "sampling.budgets=100%")},
		"data.labels":             {value: "2-way"},
		"data.scale":              {"0-4", own},
		"data.scales.NAME":        {"{q1='0-4'}", append(own, "sampling.budgets=100%")},
		"data.nli.NAME":           {"{incorrect='entailment'}", []string{"input.graded_references=1"}},
		"data.test_share":         {"0.3", own},
		"data.split_seed":         {"2", own},
		"data.folds":              {"2", own},
		"data.tests":              {value: "ua"},
		"data.test_on":            {file("own.csv", sheet), other},
		"data.score_on":           {value: "validation"},
		"data.reference":          {"all", own},
		"data.reference_seed":     {"2", own},
		"data.splits":             {value: file("splits.csv", "answer_id,role\nice.1,ua\n")},
		"data.missing_as_wrong":   {"true", llm},
		"data.annotators":         {"bob", []string{sheetKey(t, twiceGraded())}},
		"data.label_noise":        {value: "0.3"},
		"data.max_train":          {value: "10"},
		"data.max_validation":     {value: "1"},
		"data.max_test":           {value: "10"},
		"sampling.strategies":     {value: "random"},
		"sampling.budgets":        {value: "12"},
		"sampling.seed":           {value: "7"},
		"sampling.rounds":         {"2", active},
		"sampling.candidates":     {"2", active},
		"sampling.shapes.NAME":    {value: "{sample.q2s.24='6x4'}"},
		"sampling.commands.NAME":  {"{own=['b']}", []string{"sampling={strategies='own', commands.own=['a']}"}},
		"augment.references":      {value: "1"},
		"augment.languages":       {"French", translating},
		"augment.source_language": {"Polish", translating},
		"augment.paraphrases":     {"1", translating},
		"validation.seed":         {value: "2"},
		"validation.share":        {value: "0.3"},
		"validation.counts.NAME":  {value: "{sample.uq={questions=2,references=2,correct=10,incorrect=10,contradictory=8}}"},
		"validation.select":       {value: "macro_f1"},
		"train.precision":         {value: "bf16"},
		"train.seed":              {value: "7"},
		"train.scores":            {"regression", own},
		"train.trials":            {"3", ranged},
		"train.search_seed":       {"3", ranged},
		"train.epochs":            {value: "9"},
		"train.learning_rate":     {value: "0.5"},
		"train.batch_size":        {value: "1"},
		"train.grad_accum":        {value: "5"},
		"train.schedule":          {value: "cosine"},
		"train.warmup":            {value: "0.5"},
		"train.beta1":             {value: "0.5"},
		"train.beta2":             {value: "0.5"},
		"train.epsilon":           {value: "0.5"},
		"train.weight_decay":      {value: "0.5"},
		"train.max_grad_norm":     {value: "0.5"},
		"train.dropout":           {value: "0.5"},
		"train.prune":             {"halving", []string{"train.learning_rate=[1e-2, 3e-2]"}},
		"train.patience":          {value: "1"},
		"train.min_updates":       {value: "1000"},
		"train.balanced":          {value: "true"},
		"train.average":           {value: "0.5"},
		"train.freeze_layers":     {value: "1"},
		"train.lora_rank":         {value: "1"},
		"train.lora_alpha":        {"9", []string{"train.lora_rank=1"}},
		"train.calibrate":         {value: "true"},
	}
}

// predictionNames returns what names each of a config's stored predictions: its runs, its rule and its test set.
func predictionNames(t *testing.T, sets ...string) []string {
	t.Helper()
	names, _, err := planned(t, sets...)
	Check(t, err)
	return names
}

// planned is predictionNames, with the notes and any refusal.
func planned(t *testing.T, sets ...string) (names []string, notes string, err error) {
	base := []string{"sampling={budgets=24, strategies='q2s'}", "train={precision='fp32', learning_rate=1e-2}"}
	config := tiny(t, append(base, sets...)...)
	said := noted(&config)
	e, err := config.open(t.Context(), access{models: grader.NeedShape})
	if err != nil {
		return nil, "", err
	}
	plan.Name(e.Plan, plan.Arithmetic{Numerics: 1, Precision: e.Manifest.Precision})
	for _, c := range e.Cells {
		for _, ch := range c.Choices {
			for _, test := range ch.Tests {
				names = append(names, ch.Name+test.ID)
			}
		}
	}
	return names, said.String(), nil
}

// A key that changed predictions and not their names would reuse stale ones.
func TestEveryKeyChangesTheNamesOrIsListedAsHarmless(t *testing.T) {
	cases := keyCases(t)
	for _, key := range Must(tiny(t).openStored(t.Context(), true))(t).Config.Keys() {
		c, changes := cases[key]
		if changes {
			set := strings.TrimSuffix(key, ".NAME") + "=" + c.value
			if slices.Equal(predictionNames(t, c.base...), predictionNames(t, append(slices.Clone(c.base), set)...)) {
				t.Errorf("%s leaves every name as it is", set)
			}
			continue
		}
		listed := false
		for start := range harmless() {
			listed = listed || key == start || strings.HasSuffix(start, ".") && strings.HasPrefix(key, start)
		}
		if !listed && !isWithin(key, cases) {
			t.Errorf("%s is neither among the cases nor listed as harmless", key)
		}
	}
}

// isWithin reports whether a key is one of the user's own, in a table that has a case.
func isWithin(key string, cases map[string]keyCase) bool {
	for name := range cases {
		if table, own := strings.CutSuffix(name, "NAME"); own && strings.HasPrefix(key, table) {
			return true
		}
	}
	return false
}
