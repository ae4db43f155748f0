package chat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/tokens"
)

var negativeIndex = regexp.MustCompile(`^\[\s*-\s*([1-9][0-9]*)\s*\]`)

// withoutNegativeIndexes writes x[-n] as x[::-1][n-1]. gonja finds nothing at -n in a list of exactly n items, so
// messages[-1] would miss the only message, with no error.
func withoutNegativeIndexes(template string, settings *config.Config) string {
	// Jinja reads every kind of line end as \n, and the tokens' offsets count them so.
	template = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(template)
	var rewritten strings.Builder
	done := 0 // bytes that are rewritten
	var last *tokens.Token
	for stream := tokens.LexAll(template, settings); !stream.End(); {
		token := stream.Next()
		if token.Type == tokens.LeftBracket && endsValue(last) {
			index := negativeIndex.FindStringSubmatch(template[token.Pos:])
			if index != nil {
				fmt.Fprintf(&rewritten, "%s[::-1][%s-1]", template[done:token.Pos], index[1])
				done = token.Pos + len(index[0])
			}
		}
		last = token
	}
	return rewritten.String() + template[done:]
}

// endsValue reports whether a bracket after this token starts an index, and not a list.
func endsValue(token *tokens.Token) bool {
	if token.Type == tokens.Name {
		return !slices.Contains([]string{"if", "elif", "else"}, token.Val)
	}
	return token.Type == tokens.RightBracket || token.Type == tokens.RightParenthesis || token.Type == tokens.String
}
