package layout

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"runexp/internal/sheet"
)

// This file has the names that columns usually have.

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

func isUsualFor(role, name string) bool {
	return hasName(usualNames(role), name) || hasName(otherNames(role), name)
}

// sameName allows any spelling that sheet.Fold does.
func sameName(one, other string) bool { return sheet.Fold(one) == sheet.Fold(other) }

// hasName reports whether a name is in a list once, in any spelling that sheet.Fold allows.
func hasName(names []string, name string) bool {
	i, _ := sheet.Find(names, name)
	return i >= 0
}

// isAboutStudent reports whether a form's column is about the student or the attempt.
func isAboutStudent(name string) bool {
	name, _, _ = strings.Cut(name, " [")
	return studentDetails()[sheet.Fold(name)]
}

var studentDetails = sync.OnceValue(func() map[string]bool {
	others := []string{
		"timestamp", "score", "total_score", "total_points", "quiz_feedback", "last_modified_time", "grade_posted_time",
		"class", "section", "group", "split", "attempt",
		"puntuación", "puntuación total", "punktzahl", "pontuação", "punteggio", "wynik", "баллы", "スコア",
		"hora de la última modificación", "grupo", "curso", "clase", "klasse", "classe", "groupe", "turma",
	}
	folded := map[string]bool{}
	for _, name := range slices.Concat(usualNames("student"), otherNames("student"), firstNames(), others) {
		folded[sheet.Fold(name)] = true
	}
	return folded
})

// gradeEndings are added to a question's column's name to give that of its grades.
func gradeEndings() []string { return []string{"[score]", "score", "points", "mark", "label", "grade"} }

// isSentence reports whether a column's name reads like an instruction, or like a sentence to finish.
func isSentence(name string) bool {
	words := strings.Fields(strings.ToLower(name))
	ideographs := 0
	for _, r := range name {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			ideographs++
		}
	}
	if len(words) >= 4 || ideographs >= 8 {
		return true
	}
	verbs := []string{"define", "describe", "explain", "compare", "list", "translate", "summarise", "summarize"}
	return len(words) >= 2 && (slices.Contains(verbs, words[0]) || strings.ContainsAny(name, "?؟") ||
		strings.HasSuffix(name, ".") || strings.HasSuffix(name, "…"))
}
