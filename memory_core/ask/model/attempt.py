"""Has a model answer by the chosen method, and asks once more without tools if it cannot manage them."""

import re
from collections.abc import Callable
from dataclasses import replace

from memory_core.ask.answer import Answer
from memory_core.ask.figures.doubts import REPAID, repayments
from memory_core.ask.groundwork import Groundwork
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.model import baselines, prompts
from memory_core.ask.model.acceptance import accept
from memory_core.ask.model.briefing import Briefing
from memory_core.ask.model.loop import Budget, Dialogue
from memory_core.ask.model.metadata import describe_episodes, describe_tables, matching_tables, name_others
from memory_core.ask.model.plan import plan_in_words
from memory_core.ask.model.sizing import choose_opening
from memory_core.ask.model.stretch import stretch_asked
from memory_core.ask.model.summary import Summary
from memory_core.ask.model.toolbox import auto_tools, graph_tools
from memory_core.llm import AssistantMessage, ModelError, Request
from memory_core.question.figures.lexicon import overlap
from memory_core.tools import CueTags, TagEvents

Complete = Callable[[Request], AssistantMessage]

MOST_OPENING_CUES = 4
GUESSED_ROWS = 8
WITHOUT_TOOLS = 20
"""Messages for a model that cannot look for more."""
OPENING_TABLE_TOKENS, OPENING_RESULT_TOKENS, PLANNING_TABLE_TOKENS = 360, 400, 1200

# Some servers hand a small model's attempt at a tool call back as its answer.
_TOOL_CALL_AS_TEXT = re.compile(r'<tool_call>|"name"\s*:\s*"\w+"\s*,\s*"(arguments|parameters)"')


class ModelAttempt:
    def __init__(self, inquiry: Inquiry, local: Groundwork, limit: int, complete: Complete, budget: Budget) -> None:
        self._inquiry = inquiry
        self._local = local
        self._limit = limit
        self._complete = complete
        self._budget = budget

    def run(self) -> Answer:
        if answer := self._try_with_tools():
            return answer
        if self._inquiry.trace.method == "analytic" and not self._local.computed:
            # Without a result, it could only add up the few messages that it would be shown.
            raise ModelError("malformed", "The model did not manage a plan, tools or citations. Try a larger model.")
        self._inquiry.notice(
            "The model did not manage tools or citations, so it was asked again with the local evidence."
        )
        briefing = Briefing(self._inquiry)
        guess = self._guess(briefing)
        sections = {"guess": [*guess, prompts.CITE_RESULTS] if guess else []}
        opening = briefing.opening(self._local.walked.ranked[:WITHOUT_TOOLS], analytic=sections)
        text = self._dialogue(briefing).without_tools(opening)
        if answer := accept(self._inquiry, text, briefing, self._limit):
            return answer
        raise ModelError("malformed", prompts.UNSUPPORTED)

    def _try_with_tools(self) -> Answer | None:
        briefing = Briefing(self._inquiry)
        methods = {
            "auto": self._auto,
            "reconstruct": self._reconstruct,
            "analytic": self._analytic,
            "rag": self._rag,
            "full-context": self._full_context,
        }
        try:
            return methods[self._inquiry.trace.method](briefing)
        except ModelError as error:
            if error.kind == "no_vision" and self._inquiry.vision.may_send:
                self._inquiry.notice("The model does not take images, so it was sent only the text read from them.")
                self._inquiry.vision.may_send = False
                return self._try_with_tools()
            # Ollama drops a tool call that it cannot parse, which leaves a reply with tokens but no content.
            garbled = error.kind == "malformed" and error.usage and error.usage.output_tokens
            trace = self._inquiry.trace
            bungled = error.kind == "no_tools" or (garbled and trace.calls[-1].provider == "compatible")
            if bungled and trace.method not in ("rag", "full-context"):  # A baseline must not borrow our evidence.
                return None
            raise

    def _auto(self, briefing: Briefing) -> Answer | None:
        inquiry, local = self._inquiry, self._local
        if inquiry.reading.asks == "summary" and not self._has_a_figure() and (stretch := stretch_asked(inquiry)):
            return Summary(inquiry, stretch, briefing, self._complete, self._budget, self._limit).write()
        counting, guess = self._counts(), self._guess(briefing)
        sections = {"tables": self._tables(), "guess": guess} if counting else {}
        chosen = choose_opening(inquiry, local, has_figure=bool(guess) and inquiry.reading.asks == "figure")
        opening = briefing.opening(chosen.events, analytic=sections, room=chosen.tokens)
        text = self._dialogue(briefing).with_tools(opening, auto_tools(inquiry, counting=counting))
        return self._accept(text, briefing)

    def _has_a_figure(self) -> bool:
        """Summing up the orders is arithmetic, whatever the question's kind."""
        computed = self._local.computed
        return bool(computed and not computed.result.table.is_built_in)

    def _counts(self) -> bool:
        """Whether it is worth sending the tables unasked. Where it is not, the model can still ask for them."""
        reading, figure, computed = self._inquiry.reading, self._local.figure, self._local.computed
        if "tables" in self._inquiry.trace.without:
            return False
        if self._inquiry.trace.method == "analytic":
            return True
        if reading.asks == "summary":
            return self._has_a_figure()
        if computed:  # Most questions have some words that fit the table of all messages.
            is_a_search = computed.result.table.is_built_in and figure.query and figure.query.operation == "list"
            return not is_a_search or reading.asks in ("figure", "list")
        if reading.asks == "figure" or figure.table is not None:
            return True
        gathers = reading.asks == "list" or reading.intent.wants in ("amount", "count")
        return gathers and any(overlap(reading.text, table) for table in self._inquiry.tables.induced)

    def _tables(self) -> list[str]:
        inquiry, computed = self._inquiry, self._local.computed
        tables = matching_tables(inquiry, only_relevant=True)
        tried = (table for table in inquiry.tables.induced if table.name == self._local.figure.table)
        if first := computed.result.table if computed else next(tried, None):
            tables = [first, *(table for table in tables if table.name != first.name)]
        elif not any(table.is_built_in for table in tables):
            tables += inquiry.tables.built_in.outlines.values()
        described = describe_tables(inquiry, tables, OPENING_TABLE_TOKENS)
        return [*described, *name_others(inquiry, tables), prompts.CITE_RESULTS]

    def _reconstruct(self, briefing: Briefing) -> Answer | None:
        inquiry = self._inquiry
        cues = [*inquiry.reading.people, *inquiry.reading.cues][:MOST_OPENING_CUES]
        if "loop" in inquiry.trace.without:
            opening = briefing.opening(self._local.walked.ranked[:WITHOUT_TOOLS])
        else:
            hop = TagEvents if "tags" in inquiry.trace.without else CueTags
            opening = briefing.opening(
                [], [inquiry.call(hop(cue=c.label, reason="The question names it.")) for c in cues]
            )
        return self._accept(self._dialogue(briefing).with_tools(opening, graph_tools(inquiry.trace.without)), briefing)

    def _analytic(self, briefing: Briefing) -> Answer | None:
        dialogue = self._dialogue(briefing)
        tables = describe_tables(
            self._inquiry, matching_tables(self._inquiry, only_relevant=False), PLANNING_TABLE_TOKENS
        )
        steps = dialogue.plan(
            briefing.opening([], analytic={"tables": tables, "episodes": describe_episodes(self._inquiry)})
        )
        if steps is None:
            return None
        if not steps:
            return Answer(
                "not_found", "Not found. The model saw no way to answer from the tables. Try the auto method."
            )
        plan = [prompts.data(line) for line in plan_in_words(steps)]
        opening = briefing.opening([], analytic={"tables": tables, "plan": plan})
        return self._accept(dialogue.by_plan(opening, steps), briefing)

    def _rag(self, briefing: Briefing) -> Answer | None:
        return baselines.ask_about_nearest(
            self._inquiry, self._local.nearest, briefing, self._dialogue(briefing), self._limit
        )

    def _full_context(self, briefing: Briefing) -> Answer | None:
        return baselines.ask_about_everything(self._inquiry, briefing, self._dialogue(briefing), self._limit)

    def _guess(self, briefing: Briefing) -> list[str]:
        """The local calculation, with all that would let a model see that it is not what was asked."""
        figure, computed = self._local.figure, self._local.computed
        if computed is None or not self._counts():
            return []
        doubts = [f"It also fits, and leaves out: {', '.join(figure.rivals[:3])}"] if figure.rivals else []
        if figure.query and repayments(self._inquiry, figure.query, computed.result, 1):
            doubts.append(REPAID)
        if figure.query and figure.query.operation == "list":
            computed = replace(computed, rows_listed=GUESSED_ROWS)
        result = briefing.describe_result(computed, OPENING_RESULT_TOKENS)
        return [prompts.GUESS_EXPLAINED, result, *map(prompts.data, [*figure.notices, *doubts])]

    def _dialogue(self, briefing: Briefing) -> Dialogue:
        return Dialogue(self._inquiry, briefing, self._complete, self._budget)

    def _accept(self, text: str, briefing: Briefing) -> Answer | None:
        return None if _TOOL_CALL_AS_TEXT.search(text) else accept(self._inquiry, text, briefing, self._limit)
