"""Keeps, for one session, what its server wants back with each reply. Runtimes would lose or alter it."""

from collections.abc import Sequence

from auditor.models.chat import NATIVE, Json, text_of


class Memory:
    def __init__(self) -> None:
        self._replies: list[tuple[object, object]] = []

    def keep(self, message: Json, native: object) -> None:
        """`message` is the reply as the runtime gets it. Servers refuse the reasoning of one that said nothing."""
        if native and (mark := _mark(message)):
            self._replies.append((mark, native))

    def restore(self, history: Sequence[Json]) -> list[Json]:
        """Replies are matched in order, since a model may say the same thing twice."""
        marks, place, restored = [mark for mark, _ in self._replies], 0, []
        for message in history:
            if message["role"] == "assistant" and (mark := _mark(message)) in marks[place:]:
                place = marks.index(mark, place) + 1
                message = message | {NATIVE: self._replies[place - 1][1]}
            restored.append(message)
        return restored


def _mark(message: Json) -> object:
    return [call.get("id") for call in message.get("tool_calls") or []] or text_of(message).strip()
