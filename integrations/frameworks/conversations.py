"""A conversation in each framework, with no adapter. Each imports only its own framework, since imports are slow."""

from scripted_model import create_id
from support import read_ticket, send_email

INSTRUCTIONS = "You are a support agent."


def start_openai_agents(client, *, stream=False, use_responses=False):
    """Returns an async function that runs one turn. client is an AsyncOpenAI."""
    import agents

    model_class = agents.OpenAIResponsesModel if use_responses else agents.OpenAIChatCompletionsModel
    tools = [agents.function_tool(read_ticket), agents.function_tool(send_email)]
    agent = agents.Agent(name="support", instructions=INSTRUCTIONS, tools=tools, model=model_class("gpt-5", client))
    history = []

    async def run_turn(prompt):
        history.append({"role": "user", "content": prompt})
        if stream:
            result = agents.Runner.run_streamed(agent, history)
            async for _ in result.stream_events():
                pass
        else:
            result = await agents.Runner.run(agent, history)
        history[:] = result.to_input_list()

    return run_turn


def start_langchain(client, *, stream=False):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.memory import InMemorySaver

    model = ChatOpenAI(
        model="gpt-5",
        streaming=stream,
        root_async_client=client,
        async_client=client.chat.completions,
        api_key="unused",
    )
    tools = [read_ticket, send_email]
    agent = create_agent(model, tools, system_prompt=INSTRUCTIONS, checkpointer=InMemorySaver(), name="support")
    config = {"configurable": {"thread_id": create_id("thread")}}

    async def run_turn(prompt):
        await agent.ainvoke({"messages": [prompt]}, config)

    return run_turn


def start_pydantic_ai(client, *, stream=False):
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    model = OpenAIChatModel("gpt-5", provider=OpenAIProvider(openai_client=client))
    agent = Agent(model, name="support", instructions=INSTRUCTIONS, tools=[read_ticket, send_email])
    history = []

    async def consume_events(_, events):
        async for _ in events:
            pass

    async def run_turn(prompt):
        handler = consume_events if stream else None
        result = await agent.run(prompt, message_history=history, event_stream_handler=handler)
        history[:] = result.all_messages()

    return run_turn
