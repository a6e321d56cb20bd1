import csv
import re

from playwright.sync_api import expect

from benchmarks.harness import button, slider
from tests.browser.actions import choose, go_to, open_tab, sees, settled, train


def type_into(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_label(label, exact=True).blur()
    settled(page)


def test_a_lesson_from_the_home_page_to_the_next(visit):
    page = visit("")
    expect(page.locator(".stage")).to_have_attribute("data-step", re.compile("^[1-9]"))
    button(page, "Begin the course").click()
    expect(button(page, "That is my guess")).to_be_disabled()
    button(page, "Terms").click()
    sees(page, "also neuron, node")
    page.keyboard.press("Escape")
    page.get_by_text("Both: there are only four points").click()
    button(page, "That is my guess").click()
    button(page, "Run it").click()
    button(page, "Explain").click()
    for words in ["You guessed “Both", "AND ends with 100.0% right", "its loss is 0.693"]:
        sees(page, words)
    page.reload()
    sees(page, "You guessed “Both")

    button(page, "Now you try").click()
    for layers, verdict in [("8", "Not met: 8"), ("3", "Solved!")]:
        page.get_by_label("Hidden layers", exact=True).fill(layers)  # the click hands it in
        button(page, "Train").click()
        sees(page, verdict)
    button(page, "Next: Why activations?").click()
    sees(page, "2. Why activations?")
    page.go_back()
    sees(page, "Solved!")
    go_to(page, "Home")
    sees(page, "You have solved 1 of")
    expect(button(page, "Continue: Why activations?")).to_be_visible()


def test_dragging_the_start_counts_towards_a_challenge(visit):
    page = visit("lessons?lesson=descent&step=try")
    verdict = page.locator(".st-key-lesson-text")
    expect(verdict).to_contain_text("Not met")
    settled(page)
    before = verdict.inner_text()
    page.locator(".race .field").click(position={"x": 150, "y": 120})
    expect(verdict).not_to_have_text(before, use_inner_text=True)


def test_a_homework_from_setting_to_marking(visit):
    teacher = visit("mnist_trainer?epochs=1&init=zeros")
    open_tab(teacher, "Homework")
    question = "Mend it, **fast** <b>&</b> :red[now]"
    type_into(teacher, "Question", question)
    type_into(teacher, "Goal: accuracy (%)", "94")
    teacher.get_by_role("combobox", name="Locked settings").fill("Epochs")
    teacher.get_by_role("option", name="Epochs", exact=True).click()
    teacher.keyboard.press("Escape")
    settled(teacher)
    challenge = teacher.get_by_test_id("stCode").inner_text().strip()

    student = visit(challenge.split("/", 3)[3].replace("epochs=1", "epochs=9"))
    sees(student, "Locked in this homework: Epochs")
    sees(student, "Mend it, **fast** <b>&</b>")
    expect(slider(student, "Epochs")).to_be_disabled()
    train(student)
    sees(student, "Run 1 does not meet the goal")
    sees(student, "Identical units")
    expect(student.get_by_text("Fix it:")).to_have_count(0)
    student.get_by_text("More settings").click()
    choose(student, "Init", "He")
    settled(student)
    train(student, 2)
    sees(student, "Run 2 meets the goal")
    result = re.search(r"Met: (9\d\.\d%)", student.locator(".st-key-homework").inner_text())[1]
    button(student, "Answer link").click()
    answer = student.get_by_test_id("stCode").inner_text().strip()

    go_to(teacher, "Mark answers")
    type_into(teacher, "Answers", f"=Good *one*, {answer}\nUnchanged\t{challenge}\nForgot")
    button(teacher, "Mark").click()
    sees(teacher, "2 of 2 marked, 1 met the goal")
    teacher.reload()
    sees(teacher, "Could not be read: line 3")
    expect(teacher.get_by_role("row").filter(has_text="=Good *one*")).to_contain_text(result)
    with teacher.expect_download() as download:
        button(teacher, "Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [(row["name"], row["verdict"]) for row in rows] == [
        ("'=Good *one*", "Met"),
        ("Unchanged", "Not met"),
        ("Forgot", "Bad line"),
    ]
