package layout

// powergrading is the corpus of Basu, Jacobs and Vanderwende (2013), by the first of its three graders.
func powergrading() platform {
	return platform{
		name:     "Powergrading",
		required: []string{"Q#", "answer", "G1", "G2", "G3"},
		columns:  map[string]string{"question_id": "Q#", "grade": "G1"},
	}
}
