"""The bounded tool-calling loop, in which the model either chooses its own way or follows its plan."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.model import prompts
from memory_core.ask.model.briefing import RESULT_TOKENS, Briefing
from memory_core.ask.model.plan import (
    MOST_STEPS,
    PlannedStep,
    TablePlan,
    plan_in_words,
    planning_prompt,
    read_plan,
    step_prompt,
)
from memory_core.ask.model.toolbox import Tables, Toolbox, auto_tools, parse_call
from memory_core.ask.trace import Step
from memory_core.errors import ThreadbackError
from memory_core.language.wording import counted, shortened
from memory_core.llm import (
    AssistantMessage,
    ModelError,
    Request,
    ToolCall,
    ToolResult,
    ToolSpec,
    Turn,
    UserMessage,
    estimate_request_tokens,
    estimate_tokens,
)
from memory_core.tools import TABLE_TOOLS
from memory_core.tools.finding import ToolError

MOST_OUTPUT_TOKENS = 4096
LEAST_OUTPUT_TOKENS = 256


@dataclass(frozen=True)
class Budget:
    """The most that one question may use."""

    rounds: int = 5
    """Rounds of tool calls. One more request then asks for the answer."""
    tool_calls: int = 16
    tokens: int = 30_000
    """Input and output over all requests. Checked against an estimate before each one."""

    def __post_init__(self) -> None:
        if min(self.rounds, self.tool_calls, self.tokens) < 0:
            raise ThreadbackError("A budget cannot be negative. Use 0 to allow none.")


class Dialogue:
    def __init__(
        self, inquiry: Inquiry, briefing: Briefing, complete: Callable[[Request], AssistantMessage], budget: Budget
    ) -> None:
        self._inquiry = inquiry
        self._briefing = briefing
        self._complete = complete
        self._budget = budget
        self._calls_left = budget.tool_calls
        self._last_estimate = 0

    def with_tools(self, opening: str, tools: Toolbox) -> str:
        """Lets the model call tools until it answers or must."""
        if "loop" in self._inquiry.trace.without:
            return self.without_tools(opening)
        system, specs, turns = prompts.system_prompt(with_tools=True), _specs(tools), self._illustrated(opening)
        stop = None
        for _ in range(self._budget.rounds):
            request = Request(system, tuple(turns), specs)
            if stop := self._reason_to_stop(request):
                break
            reply = self._send(request)
            if not reply.tool_calls:
                return reply.text
            progress = self._briefing.progress
            turns += [reply, *(self._answer(call, tools) for call in reply.tool_calls)]
            turns += filter(None, [self._briefing.pictures()])
            if Tables.name in tools and any(call.name == Tables.name for call in reply.tool_calls):
                tools = auto_tools(self._inquiry, counting=True)
                specs, turns = _specs(tools), [_retold(turns)]
            elif self._briefing.progress == progress and not self._deserves_another_try(turns, reply):
                stop = "a round found nothing new"
                break
        self._inquiry.notice(f"The model's search was stopped because {stop or 'it used all its rounds'}.")
        return self._send(Request(system, (*turns, UserMessage(prompts.ANSWER_NOW)), specs, may_call_tools=False)).text

    def plan(self, opening: str) -> list[PlannedStep] | None:
        """None when the reply is not a plan."""
        schema = TablePlan.model_json_schema()
        plan = read_plan(self._send(Request(planning_prompt(), (UserMessage(opening),), response_schema=schema)).text)
        if plan is None:
            return None
        steps = plan.steps[:MOST_STEPS]
        step = Step(
            tool="plan",
            arguments={"steps": plan_in_words(steps)},
            reason="List the goals, from the tables' descriptions alone.",
            summary=" → ".join(step.tool for step in steps) or "No step would help",
            seconds=0,
            call=len(self._inquiry.trace.calls) - 1,
        )
        self._inquiry.record(step)
        return steps

    def by_plan(self, opening: str, steps: list[PlannedStep]) -> str:
        """Has the model fill in each step, with one more try after a mistake, and then answer."""
        system = prompts.system_prompt(with_tools=False, with_tables=True)
        specs = _specs(TABLE_TOOLS)
        turns: list[Turn] = [UserMessage(opening)]
        done, rounds, mistakes, stop = 0, 0, 0, None
        up_front = "stepwise" in self._inquiry.trace.without
        while done < len(steps) and not stop:
            order = prompts.ALL_STEPS_NOW if up_front else step_prompt(done + 1, steps[done])
            request = Request(system, (*turns, UserMessage(order)), specs)
            if stop := "it used all its rounds" if rounds == self._budget.rounds else self._reason_to_stop(request):
                break
            reply = self._send(request)
            if not reply.tool_calls:
                return reply.text
            results = [self._answer(call, TABLE_TOOLS) for call in reply.tool_calls]
            turns, rounds = [*request.turns, reply, *results], rounds + 1
            if up_front:
                done = len(steps)
            elif any(result.is_error for result in results):
                mistakes += 1
                stop = "its calls kept failing" if mistakes > 1 else None
            else:
                done += 1
        if stop:
            self._inquiry.notice(f"The model's plan was stopped after {counted(done, 'step')} because {stop}.")
        return self._send(Request(system, (*turns, UserMessage(prompts.ANSWER_NOW)), specs, may_call_tools=False)).text

    def without_tools(self, opening: str, *, reused: int = 0) -> str:
        system = prompts.system_prompt(with_tools=False)
        return self._send(Request(system, tuple(self._illustrated(opening, reused)))).text

    def _illustrated(self, opening: str, reused: int = 0) -> list[Turn]:
        pictures = self._briefing.pictures()
        return [
            replace(pictures, text=f"{pictures.text}\n\n{opening}") if pictures else UserMessage(opening, reused=reused)
        ]

    def _reason_to_stop(self, request: Request) -> str | None:
        if self._calls_left <= 0:
            return "it used all its tool calls"
        # Room is kept for the request after this one, which must carry the answer.
        if 2 * (self._size(request) + LEAST_OUTPUT_TOKENS) + RESULT_TOKENS > self._tokens_left():
            return "its token budget was nearly spent"
        return None

    @staticmethod
    def _deserves_another_try(turns: list[Turn], reply: AssistantMessage) -> bool:
        """A first mistake may be corrected: the error says how."""
        errors = [turn.call_id for turn in turns if isinstance(turn, ToolResult) and turn.is_error]
        return bool(errors) and len(errors) <= len(reply.tool_calls) and errors[0] in {c.id for c in reply.tool_calls}

    def _send(self, request: Request) -> AssistantMessage:
        room = self._tokens_left() - self._size(request)
        if room < LEAST_OUTPUT_TOKENS:
            raise ModelError(
                "budget",
                f"The budget of {self._budget.tokens:,} tokens for a question does not cover the next request, "
                f"of about {self._size(request):,}. Raise it (--max-tokens).",
            )
        self._last_estimate = estimate_request_tokens(request)
        self._inquiry.sent.update(turn.text for turn in request.turns if not isinstance(turn, AssistantMessage))
        self._inquiry.session.commit()  # Or PostgreSQL would hold its tables for as long as the model takes.
        return self._complete(replace(request, max_output_tokens=min(room, MOST_OUTPUT_TOKENS)))

    def _size(self, request: Request) -> int:
        """An estimate, raised by however much the last one fell short."""
        calls = self._inquiry.trace.calls
        shortfall = max(calls[-1].usage.input_tokens - self._last_estimate, 0) if calls else 0
        return estimate_request_tokens(request) + shortfall

    def _tokens_left(self) -> int:
        usage = self._inquiry.trace.usage
        return self._budget.tokens - usage.input_tokens - usage.output_tokens

    def _answer(self, call: ToolCall, tools: Toolbox) -> ToolResult:
        trace = self._inquiry.trace
        asked_by = len(trace.calls) - 1
        self._calls_left -= 1
        try:
            if self._calls_left < 0:
                raise ToolError("Not run: this question has no tool calls left.")
            text = self._briefing.describe(self._inquiry.call(parse_call(call.name, call.arguments, tools), asked_by))
        except ToolError as error:
            text = prompts.data(str(error))
            arguments = _as_written(call)
            reason = str(arguments.pop("reason", ""))
            step = Step(tool=call.name, arguments=arguments, reason=reason, summary=str(error), seconds=0)
            self._inquiry.record(step.model_copy(update={"call": asked_by, "failed": True}))
        step = trace.steps[-1]
        step.result, step.result_tokens = text, estimate_tokens(text)
        return ToolResult(call.id, text, is_error=step.failed)


def _specs(tools: Toolbox) -> tuple[ToolSpec, ...]:
    return tuple(tool.spec() for tool in tools.values())


def _retold(turns: list[Turn]) -> UserMessage:
    """All that the model was told, as a new start. Providers reject earlier reasoning once the tools change."""
    texts = [turn.text for turn in turns if not isinstance(turn, AssistantMessage)]
    images = tuple(image for turn in turns if isinstance(turn, UserMessage) for image in turn.images)
    return UserMessage("\n\n".join([*texts, prompts.CALCULATE_NOW]), images)


def _as_written(call: ToolCall) -> dict[str, Any]:
    try:
        return TypeAdapter(dict[str, Any]).validate_json(call.arguments)
    except ValidationError:
        return {"unreadable": shortened(call.arguments, 500)}
