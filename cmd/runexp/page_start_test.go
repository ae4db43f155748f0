package main

import (
	"path/filepath"
	"testing"
	"time"

	. "runexp/internal/testenv"
)

// This file tests the start screen, and how a file is read.

func TestThePageOpensAFileThatWasMended(t *testing.T) {
	pageTest(t)
	out := t.TempDir()
	b := openBrowser(t, serve(t, "", "--out", out).address)
	path := Write(t, filepath.Join(t.TempDir(), "quiz.csv"), "%PDF-1.7\n\x00\x01")
	b.upload(path)
	b.awaitText("That file could not be read")
	Has(t, b.text(".failure"), "quiz.csv", "PDF")
	Lacks(t, b.text(".failure"), out, "--", "uploads")
	Equal(t, "the picker", b.value("#picker"), "")
	b.upload(Write(t, path, "question,answer\nWhy?,a gap\n"))
	b.awaitText("1 question and 1 answer")
	Equal(t, "uploads", len(Must(filepath.Glob(filepath.Join(out, "uploads", "*")))(t)), 1)
}

func TestThePageKeepsHowEachFileIsRead(t *testing.T) {
	pageTest(t)
	b := openBrowser(t, serve(t, "", "--out", t.TempDir()).address)
	b.upload(writeQuiz(t, "x,y,z", "1,2,3", "4,2,5"))
	b.awaitText("That file could not be read")
	b.choose("#reading-answer", "z")
	b.reload()
	b.choose("#reading-question", "y")
	b.checkAccessible()
	b.click(".again")
	b.awaitText("1 question and 2 answers")

	b.visit("start")
	b.upload(Write(t, filepath.Join(t.TempDir(), "other.csv"), "a,b\n1,2\n"))
	b.awaitText("That file could not be read")
	b.visit("questions")
	b.click(".how summary")
	Equal(t, "its own columns", []string{b.value("#reading-answer"), b.value("#reading-question")}, []string{"z", "y"})
	b.checkAccessible()
	b.choose("#reading-student", "x")
	b.click(".again")
	b.startGrading()
	Equal(t, "the question", b.text("h1"), "2")
	b.visit("students")
	Equal(t, "students", len(b.texts(".student")), 2)
}

func TestThePageListsQuizzesAndTidiesThem(t *testing.T) {
	pageTest(t)
	out := gradedFolder(t)
	b := openBrowser(t, serve(t, "", "--out", out).address)
	for range 3 {
		b.upload(Write(t, filepath.Join(t.TempDir(), "misread.csv"), "question,answer\nWhat?,this\n"))
		b.awaitScreen("questions")
		b.visit("start")
		Equal(t, "quizzes", b.texts(".resume"), []string{"misread.csv", "quiz.csv"})
		b.click("tr:last-child .resume")
		b.awaitScreen("grade")
		Equal(t, "the alert", b.text("#alert"), "")
		b.visit("start")
	}
	Equal(t, "one that was only opened is not listed", b.texts(".resume"), []string{"quiz.csv"})
	Has(t, b.text(".quizzes"), "4 of 4", "Why is the bulb off?", time.Now().Format("2006"))
	b.checkAccessible()

	b.click(".remove")
	b.click(".removed summary")
	Equal(t, "quizzes", b.text(".quizzes"), "")
	b.click(".restore")
	b.click(".resume")
	b.awaitScreen("grade")
	b.awaitStatus("status.total.hand === 4")
	b.visit("start")
	b.click(".remove")
	b.click(".removed summary")
	b.click(".delete")
	b.checkAccessible()
	b.click(".danger")
	b.awaitText("quiz.csv is deleted.")
	Equal(t, "copies of its sheet", Must(filepath.Glob(filepath.Join(out, "sheets", "*", "quiz.csv")))(t), nil)
}
