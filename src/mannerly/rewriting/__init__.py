"""Polite versions of a message, warnings, and the optional LLM."""
