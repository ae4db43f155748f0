// Package grid words the settings that a grid's runs trained with, for a paper's methods.
package grid

import (
	"fmt"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/store"
)

// Describe lists each setting's values at some points, and leaves out those that are off at all of them.
// There must be a point.
func Describe(points []store.Settings) string {
	const mostValues = 8
	var settings [][]store.Setting
	for _, p := range points {
		settings = append(settings, p.List())
	}
	var parts []string
	for i, setting := range settings[0] {
		values := lists.Distinct(settings, func(s []store.Setting) string { return s[i].Value })
		if len(values) > mostValues {
			values = []string{fmt.Sprint(len(values), " values")}
		}
		if !slices.Equal(values, []string{store.Off}) {
			parts = append(parts, setting.Name+" "+strings.Join(values, ", "))
		}
	}
	return strings.Join(parts, "; ")
}
