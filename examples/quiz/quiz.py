"""A quiz for a party: one screen shows the code and the questions, and the players answer on their phones."""

from typing import Annotated

import attrs
from msgspec import Meta

from reynard import Match, MatchEnded, MatchStarted, Refusal, RoomExtension, User, command, event


@attrs.frozen
class Settings:
    questions: Annotated[dict[str, Annotated[list[str], Meta(min_length=2)]], Meta(min_length=1)]  # The right one first
    rounds: Annotated[int, Meta(ge=1)] = 5
    answerSeconds: Annotated[float, Meta(gt=0)] = 20
    revealSeconds: Annotated[float, Meta(gt=0)] = 4


@attrs.define
class Question:
    text: str
    choices: list[str]
    right: str


@attrs.define
class Game:
    questions: list[Question] = attrs.Factory(list)
    round: int = 0  # From 1
    answers: dict[str, tuple[str, int]] = attrs.Factory(dict)  # By seat key: the choice, and its points if it is right
    scores: dict[str, int] = attrs.Factory(dict)
    endsAt: float | None = None  # None while the right answer is shown
    timer: int | None = None


class Quiz(RoomExtension[Game]):
    settings: Settings
    durable = True
    match = Match(minPlayers=1, maxPlayers=12, maxSpectators=8, start="host", keepSeats=True)

    @event
    def matchStarted(self, start: MatchStarted) -> None:
        pool, sample = list(self.settings.questions.items()), self.api.random.sample
        chosen = sample(pool, min(self.settings.rounds, len(pool)))
        questions = [Question(text, sample(choices, len(choices)), choices[0]) for text, choices in chosen]
        self.state = Game(questions, scores={seat.key: 0 for seat in start.seats})
        self.ask()

    def ask(self) -> None:
        game, seconds = self.state, self.settings.answerSeconds
        if game.round == len(game.questions):
            self.match.end(scores=game.scores)
        else:
            game.round, game.answers, game.endsAt = game.round + 1, {}, self.api.now() + seconds
            game.timer = self.api.after(seconds, self.reveal)

    @command
    def answer(self, user: User, round: int, choice: str) -> None:
        game, key = self.state, self.match.seatOf(user).key
        if round != game.round or game.endsAt is None or key in game.answers:
            raise Refusal("tooLate", "It is too late to answer that.")
        if choice not in game.questions[round - 1].choices:
            raise Refusal("noSuchChoice", "That is not one of the choices.")
        timeLeft = max(game.endsAt - self.api.now(), 0) / self.settings.answerSeconds
        game.answers[key] = (choice, 100 + int(100 * timeLeft))
        if len(game.answers) == len(game.scores):
            self.reveal()

    def reveal(self) -> None:
        game = self.state
        for key, (choice, points) in game.answers.items():
            game.scores[key] += points if choice == game.questions[game.round - 1].right else 0
        self.api.cancel(game.timer)
        game.endsAt, game.timer = None, self.api.after(self.settings.revealSeconds, self.ask)

    @event
    def matchEnded(self, end: MatchEnded) -> None:
        self.api.cancel(self.state.timer)
        for standing in end.result.standings:
            if standing.score:
                self.api.scores.submit(standing.key, standing.score, "week", name=standing.name)

    def view(self, user: User) -> dict[str, object]:
        game = self.state
        if self.match.phase != "playing":
            return {}
        question, mine = game.questions[game.round - 1], game.answers.get(user.key)
        return {
            "round": game.round,
            "rounds": len(game.questions),
            "question": question.text,
            "choices": question.choices,
            "right": question.right if game.endsAt is None else None,
            "endsAt": game.endsAt,
            "myChoice": mine and mine[0],
            "haveAnswered": list(game.answers),
            "scores": game.scores,
        }
