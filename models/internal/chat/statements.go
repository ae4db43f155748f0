package chat

import (
	"fmt"
	"slices"

	"github.com/nikolalohinski/gonja/v2/builtins"
	structures "github.com/nikolalohinski/gonja/v2/builtins/control_structures"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/parser"
)

// maxSteps bounds the turns of all loops and the calls of all macros together. One message takes about ten.
const maxSteps = 1000

// statements returns the tags for one rendering. Those that load another template, such as include, are left out.
func statements() *exec.ControlStructureSet {
	steps := new(int)
	parsers := map[string]parser.ControlStructureParser{"generation": parseGeneration}
	for _, name := range []string{"break", "continue", "filter", "for", "if", "macro", "raw", "set", "with"} {
		parse, _ := builtins.ControlStructures.Get(name)
		parsers[name] = func(p, args *parser.Parser) (nodes.ControlStructure, error) {
			statement, err := parse(p, args)
			switch s := statement.(type) {
			case *structures.ForControlStructure:
				countSteps(s.BodyWrapper, steps)
			case *structures.MacroControlStructure:
				countSteps(s.Wrapper, steps)
			}
			return statement, err
		}
	}
	return exec.NewControlStructureSet(parsers)
}

// countSteps makes a body take a step each time that it runs.
func countSteps(body *nodes.Wrapper, steps *int) {
	first := &nodes.ControlStructureBlock{Location: body.Location, ControlStructure: step{Wrapper: body, taken: steps}}
	body.Nodes = slices.Insert(body.Nodes, 0, nodes.Node(first))
}

// A step is a statement that halts a template that has run for too long.
type step struct {
	*nodes.Wrapper
	taken *int
}

func (s step) Execute(*exec.Renderer, *nodes.ControlStructureBlock) error {
	*s.taken++
	if *s.taken > maxSteps {
		panic(halt{fmt.Errorf("it does not end within %d turns of its loops and macros", maxSteps)})
	}
	return nil
}

// A generation is Transformers' tag round the model's own words. It only writes its body.
type generation struct{ *nodes.Wrapper }

func parseGeneration(p, _ *parser.Parser) (nodes.ControlStructure, error) {
	body, _, err := p.WrapUntil("endgeneration")
	return generation{body}, err
}

func (g generation) Execute(r *exec.Renderer, _ *nodes.ControlStructureBlock) error {
	return r.ExecuteWrapper(g.Wrapper)
}
