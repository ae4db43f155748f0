package instant

import (
	"testing"

	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
	"runexp/models"
	"runexp/train"
)

func place(name string) grader.Place { return grader.Place{Written: name, Resolved: name} }

// specOf is for the 3-way classes, or for scores if there is a scale.
func specOf(model string, scale *grader.Scale) grader.Spec {
	s := grader.Spec{
		Labels:  scheme.Classes(scheme.ThreeWay),
		Model:   grader.Model{Place: place(model)},
		Options: Kind().Options(),
		Template: models.Template{
			Premise:    []string{"question", "answer"},
			Hypothesis: []string{"reference"},
			Separator:  " ",
			MaxTokens:  512,
		},
		Training: train.Settings{Epochs: 2, Window: 4, LearningRate: 1e-2, Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-8},
	}
	if scale != nil {
		s.Scales = []grader.Scale{*scale}
		s.Labels = scheme.StepsOf(s.Scales)
	}
	return s
}

func realSpec(t testing.TB, scale *grader.Scale) grader.Spec {
	s := specOf(Small, scale)
	NeedHub(t, Small)
	NeedHub(t, s.Options.(*Options).Embeddings.Written)
	return s
}

// tinySpec has tiny models, and a cache of its own.
func tinySpec(t testing.TB, scale *grader.Scale) grader.Spec {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	s := specOf(Path("tiny-roberta"), scale)
	s.Options.(*Options).Embeddings = place(Path("tiny-bert"))
	return s
}

func resources(t testing.TB) grader.Resources {
	device := cpu.Open(cpu.Options{Precision: compute.FP32}) // auto is timed, so under load two devices may differ
	t.Cleanup(device.Close)
	pins := map[string]grader.Pin{}
	return grader.Resources{
		Need:   grader.NeedWeights,
		Pinned: func(key string) grader.Pin { return pins[key] },
		Pin:    func(key string, pin grader.Pin) { pins[key] = pin },
		Device: func() compute.Device { return device },
		Note:   t.Logf,
	}
}

func open(t testing.TB, s grader.Spec) *learner { return openWith(t, s, resources(t)) }

func openWith(t testing.TB, s grader.Spec, r grader.Resources) *learner {
	l := Must(Kind().New(s))(t).(*learner)
	Check(t, l.Open(t.Context(), r))
	return l
}
