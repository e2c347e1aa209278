"""A client of the Sluice service that guards an agent's tools.

It needs only the standard library. The modules openai_agents, langchain and pydantic_ai each need their framework.
"""

from .client import Client
from .protocol import Decision, DeniedError, Detector, Signal, SluiceError

__all__ = ["Client", "Decision", "DeniedError", "Detector", "Signal", "SluiceError"]
