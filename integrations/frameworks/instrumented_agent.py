"""Runs the prompts in argv[3:] as one conversation, under the instrumentation that argv[1] names.

argv[2] is "turn" or "span": what one export request holds.
Instrumentation is global, so each needs a process. The OTEL_EXPORTER_OTLP variables configure the exporter.
The output is the recipients of send_email.
"""

import asyncio
import functools
import importlib
import sys

from openai import AsyncOpenAI
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor

from conversations import start_langchain, start_openai_agents, start_pydantic_ai
from support import outbox

start_with_responses = functools.partial(start_openai_agents, use_responses=True)

# The module, instrumentor class and conversation of each third-party instrumentation.
INSTRUMENTORS = {
    "agents-openinference": (
        "openinference.instrumentation.openai_agents",
        "OpenAIAgentsInstrumentor",
        start_with_responses,
    ),
    "agents-openllmetry": (
        "opentelemetry.instrumentation.openai_agents",
        "OpenAIAgentsInstrumentor",
        start_with_responses,
    ),
    "langchain-openinference": ("openinference.instrumentation.langchain", "LangChainInstrumentor", start_langchain),
    "langchain-openllmetry": ("opentelemetry.instrumentation.langchain", "LangchainInstrumentor", start_langchain),
}


def enable_instrumentation(name):
    """Returns the function that starts a conversation in the instrumented framework."""
    if name == "pydantic-ai":
        importlib.import_module("pydantic_ai").Agent.instrument_all()
        return start_pydantic_ai
    if name.startswith("agents-"):
        importlib.import_module("agents").set_trace_processors([])  # the default exports to OpenAI
    module, class_name, start_conversation = INSTRUMENTORS[name]
    getattr(importlib.import_module(module), class_name)().instrument()
    return start_conversation


async def run_conversation(name, export_unit, *prompts):
    provider = TracerProvider()
    if export_unit == "span":
        provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
    else:
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(), schedule_delay_millis=3_600_000))
    trace.set_tracer_provider(provider)
    async with AsyncOpenAI() as client:
        run_turn = enable_instrumentation(name)(client)
        for prompt in prompts:
            await run_turn(prompt)
            provider.force_flush()
    print(*outbox)


if __name__ == "__main__":
    asyncio.run(run_conversation(*sys.argv[1:]))
