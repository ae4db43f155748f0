package layout

// setAnnotatorAside keeps the column "username" of an older doccano's export from being the students'.
func setAnnotatorAside(l *Layout) {
	f := &finder{header: l.Sheet.Header}
	document, annotator := f.named("doc_id"), f.named("username")
	if l.Wide || min(document, annotator, f.named("labels", "label")) < 0 || l.options.Columns["student"] != nil {
		return
	}
	l.aliases = map[int]string{annotator: "annotator"}
	if l.Student == annotator {
		l.Student = -1
	}
	if l.ID < 0 {
		l.ID = document
		l.IDsRepeat = true // once for each annotator
	}
}
