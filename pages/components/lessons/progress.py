"""How far a visitor has come. It is kept in the store, beside their runs."""

from core.course.lesson import Lesson
from pages.components.lessons.catalogue import Course, course
from pages.components.shell.frame import lab, refusals_shown, session


def offered() -> Course:
    return course(lab().config.lessons)


class Progress:
    def __init__(self) -> None:
        self._marks = session().marks()

    def guess(self, lesson: Lesson) -> str:
        """Empty if there is none, or if the lesson's choices have been rewritten since."""
        guess = self._marks.get(f"{lesson.name}.guess", "")
        return guess if guess in lesson.predict.choices else ""

    def has(self, lesson: Lesson, mark: str) -> bool:
        return f"{lesson.name}.{mark}" in self._marks

    def note(self, lesson: Lesson, mark: str, value: str = "yes") -> None:
        if self._marks.get(name := f"{lesson.name}.{mark}") != value:
            with refusals_shown(as_toast=True):
                session().mark(name, value)
                self._marks[name] = value

    def solved(self) -> list[Lesson]:
        return [lesson for lesson in offered().lessons.values() if self.has(lesson, "solved")]

    def next_lesson(self) -> Lesson | None:
        """The first unsolved one from the furthest that was begun, or else from the start."""
        lessons = list(offered().lessons.values())
        furthest = max((n for n, it in enumerate(lessons) if self.guess(it)), default=0)
        return next((it for it in lessons[furthest:] + lessons if not self.has(it, "solved")), None)

    def invitation(self) -> str:
        """The words on the button that leads to `next_lesson`."""
        lesson = self.next_lesson()
        if lesson is None:
            return "Look through the course again"
        begun = self.solved() or any(map(self.guess, offered().lessons.values()))
        return f"Continue: {lesson.title}" if begun else "Begin the course"
