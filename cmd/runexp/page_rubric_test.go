package main

import (
	"maps"
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"

	. "runexp/internal/testenv"
)

// This file tests the rubric, undo, and that nothing typed is lost.

func (s *served) sortedGrades() []string { return slices.Sorted(maps.Values(s.handGrades())) }

func TestThePageWorksOutEveryScoreFromTheRubric(t *testing.T) {
	pageTest(t)
	s, b := openScored(t, "5,1")
	b.enter("rVague\t2")
	Has(t, b.text(".outcome"), "gets 5", "To deduct, type -2", "Count up from 0")
	b.checkAccessible()
	b.enter(kb.Enter)
	Equal(t, "a sign that may be a slip", b.text(".editor .primary"), "Save it anyway")
	b.enter(kb.Enter)
	b.advance(kb.Enter)
	b.advance("a" + kb.Enter)
	b.advance("a" + kb.Enter)
	b.click(".edit")
	b.fill("#item-points", "-2"+kb.Enter)
	b.awaitText("That changed 3 grades.")
	b.advance("a" + kb.Enter)
	Equal(t, "after the sign is corrected", s.sortedGrades(), slices.Repeat([]string{"3 Vague"}, 4))

	b.choose("#direction", "up")
	b.awaitText("Saved the change to counting points up. That changed 4 grades.")
	Equal(t, "counting up", s.sortedGrades(), slices.Repeat([]string{"0 Vague"}, 4))
	b.enter("u")
	b.click(".edit")
	b.click(".remove")
	b.awaitText("That changed 4 grades.")
	Equal(t, "with no item", s.sortedGrades(), slices.Repeat([]string{"5"}, 4))
	b.enter("u")
	Has(t, b.text("footer"), "Took back the removal of the item", "That changed 4 grades.", "Undo the grade 3 for")
	Equal(t, "after the undo", s.sortedGrades(), slices.Repeat([]string{"3 Vague"}, 4))
}

func TestThePageKeepsWhatWasTyped(t *testing.T) {
	pageTest(t)
	s, b := openScored(t, "10,1")
	first := b.text(".said")
	b.advance("cSee me" + kb.Escape + "4" + kb.Enter)
	second := b.text(".said")
	b.enter("7cSay why" + kb.Escape + "rNo unit\t-1")
	typed := func() []string {
		return []string{
			b.text(".said"), b.value("#score"), b.value("#comment"), b.value("#item-text"), b.value("#item-points"),
		}
	}
	want := []string{second, "7", "Say why", "No unit", "-1"}
	b.reload()
	Equal(t, "after a reload", typed(), want)
	b.visit("review")
	b.visit("export")
	Has(t, b.text(".warnings"), "typed or chosen something for 1 answer")
	b.visit("grade")
	Equal(t, "after other screens", typed(), want)

	evaluate[bool](b, "dispatchEvent(new Event('pagehide'))")
	eventually(t, "the drafts", func() bool {
		var kept struct{ Drafts map[string]any }
		s.status()
		s.call("drafts", struct{}{}, &kept)
		return len(kept.Drafts) > 0
	})
	b = b.another(s.address)
	b.look()
	Equal(t, "in a new tab", typed(), want)

	b.advance("u")
	Equal(t, "the undone answer", typed()[:3], []string{first, "", "See me"})
	b.click(".choice:nth-child(6)")
	b.awaitText("Saved the grade 5")
	b.look()
	Equal(t, "after an undo", typed(), want)
	b.click(".editor .primary")
	b.awaitText("Saved the new item")
	b.enter("u")
	Equal(t, "after an undo of the item", typed(), want)
	Equal(t, "grades", s.handGrades(), map[string]string{first: "5 See me"})
}

func TestThePageUndoesTheLastThingOnAnyScreen(t *testing.T) {
	pageTest(t)
	s, b := openScored(t, "3,1")
	first := b.text(".said")
	b.score("1")
	second := b.text(".said")
	b.score("2")
	b.visit("progress")
	b.chooseTarget("0.8")
	b.visit("review")
	b.fill("#search", first)
	b.until("document.querySelector('.matches').innerText === '1 answer'")
	b.click("[aria-label=Answers] tbody a")
	b.awaitScreen("grade")
	Has(t, b.text("#undo"), "Undo the agreement of 80%")
	b.enter("u")
	b.awaitStatus("status.target === 0.9")
	b.enter("u")
	Has(t, b.text("footer"), "Took back the grade 2", second)
	Equal(t, "the card stays", b.text(".said"), first)
	Equal(t, "grades", s.handGrades(), map[string]string{first: "1"})
}

func TestThePageKeepsAnotherTabsComment(t *testing.T) {
	pageTest(t)
	s, one := openScored(t, "3,1")
	two := one.another(s.address)
	one.enter("1")
	two.enter("cSee me" + kb.Enter)
	two.score("0")
	one.enter(kb.Enter)
	Has(t, one.text("#alert"), "changed in another tab")
	one.advance(kb.Enter)
	Equal(t, "grades", s.sortedGrades(), []string{"1 See me"})
}

func TestThePageKeepsAnEditedScaleAndSaysWhatItWillDo(t *testing.T) {
	pageTest(t)
	s, b := openScored(t, "5,1")
	b.score("5")
	b.score("1")
	b.visit("questions")
	b.fill("#max-1", "2,5")
	b.click("#confirm")
	b.awaitText("Not saved.")
	Has(t, b.text("#alert"), "Question 1", "hange the step")
	b.fill("#step-1", "0.5")
	b.awaitText("If you save, 1 grade keeps its value, and is not scaled; 1 grade no longer fits")
	b.checkAccessible()
	b.visit("review")
	Has(t, b.text("#notes"), "do not count until you save them")
	b.reload()
	b.visit("questions")
	Equal(t, "the highest", b.value("#max-1"), "2,5")
	Equal(t, "grades before", s.sortedGrades(), []string{"1", "5"})
	b.startGrading()
	Equal(t, "grades after", s.sortedGrades(), []string{"1"})
	b.enter("u")
	Equal(t, "grades after an undo", s.sortedGrades(), []string{"1", "5"})
}
