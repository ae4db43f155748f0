package layout

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"runexp/internal/answersheet/celltext"
	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// moodle is Moodle's Responses report. A question has up to three columns: its text, the response and the right answer.
func moodle() platform {
	return platform{name: "Moodle", slots: moodleSlots, blank: "-", hasOneReference: true}
}

// moodleWords are the strings responsex and rightanswerx of a language pack, without the number.
type moodleWords struct{ response, rightAnswer string }

func moodleLanguages() []moodleWords {
	return []moodleWords{
		{"Response", "Right answer"},
		{"Antwort", "Richtige Antwort"},
		{"Réponse", "Réponse correcte"},
		{"Respuesta", "Respuesta correcta"},
		{"Resposta", "Resposta correta"},
		{"Resposta", "Resposta correcta"},
		{"Risposta data", "Risposta giusta"},
		{"Antwoord", "Juist antwoord"},
		{"Ответ", "Правильный ответ"},
		{"回答", "标准答案"},
	}
}

func moodleSlots(h *wideHeader) (slots []Slot) {
	languages := append(moodleLanguages(), otherMoodleWords(h)...)
	i := slices.IndexFunc(languages, func(w moodleWords) bool { return h.numberedColumns(w.response, "") != nil })
	if i < 0 {
		return nil
	}
	isMoodle := false
	for _, column := range h.numberedColumns(languages[i].response, "") {
		s := h.numberedSlot(column)
		s.References = rightAnswerColumns(h, s, languages)
		s.Question = h.named("Question " + s.ID)
		if s.Question < 0 && i > 0 {
			s.Question = translatedQuestionColumn(h, s)
		}
		isMoodle = isMoodle || s.ID == "1" || s.Question >= 0 || s.References != nil
		slots = append(slots, s)
	}
	if !isMoodle {
		return nil
	}
	return slots
}

// translatedQuestionColumn goes by the word for a question, or else takes the column before the response.
func translatedQuestionColumn(h *wideHeader, s Slot) int {
	for _, word := range []string{"Frage", "Pregunta", "Pergunta", "Questão", "Domanda", "Vraag", "Вопрос", "试题"} {
		if column := h.column(word + s.ID); column >= 0 {
			return column
		}
	}
	before := s.Answer - 1
	if before < 0 || h.countSameNumber(before) < 2 || slices.Contains(s.References, before) {
		return -1
	}
	return before
}

// rightAnswerColumns also takes the next column if its name lacks the number, as it does in Italian.
func rightAnswerColumns(h *wideHeader, s Slot, languages []moodleWords) []int {
	next := s.Answer + 1
	for _, w := range languages {
		if w.rightAnswer == "" {
			continue
		}
		if column := h.named(w.rightAnswer+s.ID, w.rightAnswer+": "+s.ID); column >= 0 {
			return []int{column}
		}
		if next < len(h.header) && sameName(w.rightAnswer, h.header[next]) {
			return []int{next}
		}
	}
	return nil
}

// moodleTotal matches the folded name of the column before the questions, such as "grade/10.00".
var moodleTotal = regexp.MustCompile(`^\D+/\d+([.,]\d+)?$`)

// moodleMarks matches the name of a question's column in the Grades report, such as "Q. 1 /2.00" or "F 1 /2,00".
var moodleMarks = regexp.MustCompile(`^\D+\d+\s/\d+([.,]\d+)?$`)

var errMoodleGrades = errors.New("this is Moodle's Grades report, which has marks and no answers; " +
	"in the quiz, go to Results, choose the Responses report, and download that")

// isMoodleGrades reports whether a header has nothing but the questions' marks after the total, and no answers before.
func isMoodleGrades(f *finder) bool {
	names := lists.Filter(f.header, celltext.IsFilled)
	first := 1 + slices.IndexFunc(names, func(name string) bool { return moodleTotal.MatchString(sheet.Fold(name)) })
	isOther := func(name string) bool { return !moodleMarks.MatchString(strings.TrimSpace(name)) }
	if first == 0 || first == len(names) || slices.ContainsFunc(names[first:], isOther) {
		return false
	}
	return f.mapped["answers"] == nil && f.role("answer") < 0 && !slices.ContainsFunc(moodleLanguages(),
		func(w moodleWords) bool { return hasName(names, w.response+"1") })
}

// otherMoodleWords reads the words of any language from the columns after the total. Of two columns, the second
// is the right answer if its name has the first one's in it.
func otherMoodleWords(h *wideHeader) []moodleWords {
	first := slices.IndexFunc(h.folded, moodleTotal.MatchString) + 1
	if first == 0 || first == len(h.header) || numbered.MatchString(h.folded[first]) && h.countSameNumber(first) == 1 {
		return nil
	}
	word := func(offset int) string { return h.numberings[first+offset].before }
	switch length := h.countSameNumber(first); {
	case length == 3:
		return []moodleWords{{word(1), word(2)}}
	case length == 2 && h.containsWordOf(first+1, first):
		return []moodleWords{{word(0), word(1)}}
	case length == 1 || length == 2:
		return []moodleWords{{response: word(length - 1)}}
	}
	return nil
}
