package answersheet

import (
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// Roles returns what a column can be mapped to. "answers" lists a column for each question.
func Roles() []string {
	return []string{
		"answer", "answers", "answer_id", "student", "question", "question_id", "reference",
		"grade", "label", "min_score", "max_score", "split",
	}
}

// usualNames returns the names that a role's column often has, the likelier ones first.
func usualNames(role string) []string {
	switch role {
	case "answer":
		return []string{
			"student_answer", "student_response", "provided_answer", "answer_text", "essay_text", "answer", "response", "text",
		}
	case "answer_id":
		return []string{"answer_id", "response_id", "id"}
	case "student":
		return []string{
			"student_id", "student", "id", "id_number", "sis_id", "email", "email_address", "username", "user_id",
			"name", "student_name", "full_name", "surname", "last_name",
		}
	case "question":
		return []string{"question", "question_text", "prompt"}
	case "question_id":
		return []string{"question_id", "qid", "question_number", "question_no", "prompt_id", "item_id", "essay_set"}
	case "reference":
		return []string{
			"reference", "references", "reference_answer", "reference_answers", "desired_answer", "model_answer",
			"right_answer", "correct_answer", "expected_answer", "answer_key", "solution",
		}
	case "grade":
		return []string{"label", "gold", "score", "score_avg", "score1", "points", "mark", "marks", "accuracy", "grade"}
	case "min_score":
		return []string{"min_score", "min_points"}
	case "max_score":
		return []string{"max_score", "max_points", "max_mark", "max_grade", "points_possible", "out_of", "max"}
	case "split":
		return []string{"split"}
	}
	return nil
}

// otherNames returns the names that are tried after the usual ones.
func otherNames(role string) []string {
	switch role {
	case "answer":
		return []string{"student_answers", "student_responses", "answers", "responses"}
	case "student":
		return slices.Concat([]string{
			"students", "student_ids", "org_defined_id", "id-nummer", "matrikelnummer",
			"e-mail-adresse", "dirección de correo electrónico", "dirección de correo", "correo electrónico",
			"adresse e-mail", "adresse de courriel", "adresse de messagerie", "endereço de e-mail", "indirizzo email",
			"adres e-mail", //nolint:misspell // Polish
			"e-mailadres", "адрес электронной почты", "メールアドレス", "电子邮件地址",
			"benutzername", "nutzername", "nombre de usuario", "nom d'utilisateur", "nome de usuário",
		}, otherFullNames(), lastNames(), []string{"nombre", "nome", "naam"})
	case "question":
		return []string{"questions", "question_texts", "prompts"}
	case "question_id":
		return []string{"question_ids", "question_numbers", "q#", "question#"}
	case "reference":
		return []string{
			"desired_answers", "model_answers", "right_answers", "correct_answers", "expected_answers", "solutions",
		}
	case "grade":
		return []string{
			"labels", "scores", "grades", "student_score", "student_grade", "student_mark", "points_earned", "points_awarded",
			"marks_awarded",
		}
	case "max_score":
		return []string{"max_scores", "max_marks", "possible_points"}
	}
	return nil
}

func otherFullNames() []string {
	return []string{
		"names", "your_name", "nombre completo", "nombre y apellidos", "nom complet", "nom et prénom",
		"nome completo", "nome e cognome", "vollständiger name", "imię i nazwisko", "фио", "氏名", "名前", "姓名",
	}
}

func lastNames() []string {
	return []string{
		"surname", "last_name", "nachname", "apellido(s)", "apellidos", "nom de famille", "nom", "cognome", "cognoms",
		"sobrenome", "apelido", "achternaam", "фамилия",
	}
}

func firstNames() []string {
	return []string{"first_name", "vorname", "nombre", "prénom", "nome", "voornaam", "имя"}
}

// A finder looks for columns, and keeps its first error. A column that it does not find is -1.
type finder struct {
	header []string
	sheet  *sheet.Sheet        // whose header it is; nil until its rows have been read
	mapped map[string][]string // the names that the user has given, by role
	preset map[string]string   // the platform's names, by role
	// lenient allows other names for the columns that ids are made of. It is set only if the usual names are not
	// enough, so that a further name never changes the ids of a sheet that can be read without it.
	lenient bool
	err     error
}

// named returns the column of the first name that the header has.
func (f *finder) named(names ...string) int {
	i, err := sheet.Find(f.header, names...)
	if f.err == nil {
		f.err = err
	}
	return i
}

// missing returns the error for a column that was not found. An earlier error may be the cause, and comes first.
func (f *finder) missing(err error) error {
	if f.err != nil {
		return f.err
	}
	return err
}

// mapping returns the names that the user has given for a role.
func (f *finder) mapping(role string) []string {
	if role == "grade" {
		return slices.Concat(f.mapped["grade"], f.mapped["label"])
	}
	return f.mapped[role]
}

// role returns the column that the user has named for a role, or else one with a usual name.
func (f *finder) role(role string) int {
	if i := f.named(f.mapping(role)...); i >= 0 {
		return i
	}
	return f.named(f.names(role)...)
}

// names returns the names that are tried for a role that the user has not mapped, the likelier ones first.
func (f *finder) names(role string) []string {
	names := usualNames(role)
	if name := f.preset[role]; name != "" {
		names = append([]string{name}, names...)
	}
	if f.lenient || role == "grade" || role == "reference" || role == "max_score" {
		names = append(names, otherNames(role)...)
	}
	return f.unmapped(names)
}

// unmapped returns the names that the user has not given to any role.
func (f *finder) unmapped(names []string) []string {
	for _, taken := range f.mapped {
		names = lists.Filter(names, func(name string) bool { return !hasName(taken, name) })
	}
	return names
}

// hasName reports whether a name is in a list once, in any spelling that sheet.Fold allows.
func hasName(names []string, name string) bool {
	i, _ := sheet.Find(names, name)
	return i >= 0
}

// references returns the columns of references, including numbered ones such as "reference 2".
func (f *finder) references() (columns []int) {
	for _, name := range f.mapped["reference"] {
		if i := f.named(name); i >= 0 {
			columns = append(columns, i)
		}
	}
	if len(columns) > 0 {
		return columns
	}
	usual := f.names("reference")
	for i, name := range f.header {
		if hasName(usual, strings.TrimRight(sheet.Fold(name), "0123456789.")) {
			columns = append(columns, i)
		}
	}
	return columns
}

// questionColumns returns the slot of a row that names its own question.
func (f *finder) questionColumns(answer int) Slot {
	s := newSlot(answer)
	s.question = f.role("question")
	s.questionID = f.role("question_id")
	s.references = f.references()
	s.min = f.role("min_score")
	s.max = f.role("max_score")
	return s
}
