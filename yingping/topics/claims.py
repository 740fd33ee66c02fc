"""Which clauses make a claim. A claim is one or two ideas on a side, such as 剧情 and 老套."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

import numpy as np

from yingping.core.sides import BLAME, PRAISE
from yingping.text.clauses import clause_spans
from yingping.text.normalise import normalise
from yingping.text.words import Segmenter
from yingping.topics.background import word_set
from yingping.topics.ideas import Idea, Kind, find_ideas, implies
from yingping.topics.statements import Statements
from yingping.topics.text import FilmText
from yingping.topics.vectors import word_vectors

Claim = tuple[Idea, ...]
JUDGING, NAMED = (Kind.JUDGEMENT, Kind.QUALITY), (Kind.PERSON, Kind.SUBJECT)
# An idea goes without saying if it has this share of the clauses that say more, and of all.
USUAL, _LEAST_STATED = 0.25, 0.12
# A clause must be sure of one of a claim's ideas, and may be less so of the other.
_SURE, _POSSIBLE = 0.64, 0.3
_NEAR = 0.55
_FEWEST_FOR_A_MATTER, _MAJORITY, _LEAST_LIFT = 8, 2.5, 5
# The share of its uses that must be sure. A word that is no theme is often only passed by.
_SURE_SHARE = {Kind.SUBJECT: 0.3, Kind.DETAIL: 0.65}


class Claims:
    """What a film's reviews claim on one side."""

    def __init__(self, statements: Statements, side: int) -> None:
        self.statements, self.side = statements, side
        self.chances = chances = statements.chances[side]
        self.uses: dict[Idea, dict[int, int]] = defaultdict(dict)
        """For each idea, the clauses that may take this side on it, each with its statement."""
        self._sure: dict[Idea, set[int]] = defaultdict(set)
        rows = np.argsort(chances, kind="stable")[np.sort(chances) > _POSSIBLE]
        columns = (rows, statements.clause[rows], chances[rows] > _SURE)
        for row, clause, is_sure in zip(*(each.tolist() for each in columns), strict=True):
            self.uses[statements.idea[row]][clause] = row
            if is_sure:
                self._sure[statements.idea[row]].add(clause)
        opposite = np.flatnonzero(statements.chances[PRAISE + BLAME - side] > _POSSIBLE)
        opposed = Counter(statements.idea[row] for row in opposite.tolist())
        self.matters = {(idea,) for idea in self.uses if self._is_matter(idea, opposed[idea])}
        """What is this film's own, such as one scene, and gets this side nearly every time."""
        # Where nearly all agree, a clause that leans their way is no longer in doubt.
        self._sure |= {idea: set(self.uses[idea]) for (idea,) in self.matters}

    def _is_matter(self, idea: Idea, opposed: int) -> bool:
        uses = len(self.uses[idea])
        if idea.kind not in _SURE_SHARE or uses < max(_FEWEST_FOR_A_MATTER, _MAJORITY * opposed):
            return False
        # 真差 and 片子真差 may pass for rare words, but are bare verdicts.
        if (
            len(idea.name) < 2
            or idea.name[-2] in "真很太好"
            or idea.name in word_set("vague_words.txt")
        ):
            return False
        is_own = idea.kind == Kind.SUBJECT or self.statements.lifts[idea] >= _LEAST_LIFT
        return is_own and len(self._sure.get(idea, ())) >= _SURE_SHARE[idea.kind] * uses

    def stated(self, earlier: Iterable[Claim]) -> set[Claim]:
        """Each idea that is used twice, and each two that a clause or an earlier claim holds."""
        common = {idea for idea in self._sure if len(self.uses[idea]) > 1}
        said = (self.statements.ideas[clause] for idea in common for clause in self._sure[idea])
        pairs = (each for each in chain(said, map(set, earlier)) if len(each) == 2)
        return {tuple(sorted(each)) for each in pairs if each <= common} | {(i,) for i in common}

    def terms_of(self, claim: Claim) -> list[str]:
        """A word for each idea. Unlike a person's or a theme's name, it means the same tomorrow."""
        text, hits = self.statements.text.text, self.statements.hits
        rows = (min(self.uses[idea].values()) for idea in claim)
        return [text[hits.start[row] : hits.end[row]] for row in rows]

    def claim_in(self, words: str) -> Claim:
        text = FilmText(Segmenter().cut([normalise(words)]))
        return tuple(sorted(set(find_ideas(text, self.statements.own_terms)[1])))

    def making(self, claim: Claim) -> tuple[Claim, dict[int, int]]:
        """The ideas that a claim comes down to, and the clauses that make it, as in `uses`."""
        gist, clauses = (claim, self._sure[claim[0]]) if len(claim) == 1 else self._making(*claim)
        first, last = self.uses[claim[0]], self.uses[claim[-1]]
        return gist, {each: first[each] if each in first else last[each] for each in clauses}

    def making_sentence(self, sentence: str) -> dict[int, int]:
        """The clauses that make any one clause of a user's sentence."""
        making: dict[int, int] = {}
        for start, end in clause_spans(sentence):
            ideas = sorted(map(self._widened, self.claim_in(sentence[start:end])))
            for claim in self._enough_of(ideas):
                making |= self.making(claim)[1]
        return making

    def _enough_of(self, ideas: list[Idea]) -> list[Claim]:
        """Few put a long claim alike, so its rarest thing and any one other idea are enough."""
        named = [idea for idea in ideas if idea.kind in NAMED]
        if named and not any(idea.kind in JUDGING for idea in ideas):
            # 太空电梯那段是亮点 only says that a subject is good.
            return [(min(named, key=lambda idea: (idea.kind, -len(self.uses[idea]))),)]
        ranked = sorted(ideas, key=lambda idea: (idea.kind in JUDGING, len(self.uses[idea])))
        return [tuple(sorted([ranked[0], idea])) for idea in ranked[1:]] or [(i,) for i in ranked]

    def _making(self, first: Idea, second: Idea) -> tuple[Claim, set[int]]:
        stated = self.uses[first].keys() & self.uses[second].keys()
        stated = (stated & self._sure[first]) | (stated & self._sure[second])
        gist = tuple(i for i in (first, second) if i.kind not in (Kind.QUALITY, Kind.DETAIL))
        gist = gist if gist and second.kind != Kind.PERSON else (first, second)
        for idea, unsaid in [(second, first), (first, second)] * (len(stated) > 1):
            # 特效很好 makes the claim 特效震撼, and 太老套了 makes 剧情老套 if most mean the story.
            if implies(idea, unsaid):
                gist, rivals = (idea,), {*JUDGING, unsaid.kind}
            elif idea.kind == Kind.JUDGEMENT and Kind.PART <= unsaid.kind <= Kind.ASIDE:
                rivals = {Kind.PERSON, Kind.PART, Kind.SUBJECT, unsaid.kind}
            else:
                continue
            others, ideas = self._sure[idea] - stated, self.statements.ideas
            bare = {c for c in others if not any(each.kind in rivals for each in ideas[c])}
            is_usual = len(stated) >= USUAL * (len(stated) + len(others - bare))
            if is_usual and len(stated) >= _LEAST_STATED * (len(stated) + len(bare)):
                return (gist if len(gist) == 1 else (idea,)), stated | bare
        return gist, stated

    def _widened(self, idea: Idea) -> Idea:
        """A word of the user's that no list holds also stands for the words that are near it."""
        if idea.kind != Kind.DETAIL:
            return idea
        known = [each for each in self.uses if each.kind >= Kind.SUBJECT]
        cosines = word_vectors(each.name for each in known) @ word_vectors([idea.name])[0]
        wide = Idea(Kind.DETAIL, f"near {idea.name}")
        for each, cosine in zip(known, cosines.tolist(), strict=True):
            if cosine > _NEAR or each == idea:
                self.uses[wide] |= self.uses[each]
                self._sure[wide] |= self._sure[each]
        return wide
