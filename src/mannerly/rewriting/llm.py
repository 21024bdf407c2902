"""A client for any OpenAI-compatible chat service, which never makes its caller wait past a deadline."""

import json
import logging
from collections.abc import Mapping, Sequence
from functools import cached_property
from queue import Empty, SimpleQueue
from threading import BoundedSemaphore, Thread
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from mannerly.errors import SettingsError

if TYPE_CHECKING:
    import httpx

logger = logging.getLogger(__name__)

_AT_ONCE = 4
_LOADING_SECONDS = 120
"""A request goes on after its caller has given up, since hanging up makes Ollama stop loading the model."""
_MOST_TOKENS = 120


class LLM:
    """`url` is the service's base address, such as `http://localhost:11434/v1`."""

    def __init__(self, url: str, model: str, *, key: str | None = None, timeout: float = 3.0) -> None:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise SettingsError("The LLM's address must start with http:// or https://, as in http://localhost:11434.")
        self._url = f"{url.rstrip('/')}{'' if address.path.strip('/') else '/v1'}/chat/completions"
        self._model, self._key, self.timeout = model, key, timeout
        self._slots = BoundedSemaphore(_AT_ONCE)

    def ask(
        self, instruction: str, examples: Sequence[tuple[Mapping[str, str], str]], fields: Mapping[str, str]
    ) -> str | None:
        """None if the service is busy, slow or broken. `fields` travel as JSON, apart from the instruction."""
        if not self._slots.acquire(blocking=False):
            return None
        messages = [{"role": "system", "content": instruction}]
        for asked, answer in examples:
            messages += [_question(asked), {"role": "assistant", "content": answer}]
        answers: SimpleQueue[str | None] = SimpleQueue()
        Thread(target=self._answer, args=([*messages, _question(fields)], answers), daemon=True).start()
        try:
            return answers.get(timeout=self.timeout)
        except Empty:
            logger.warning("The LLM did not answer within %g s.", self.timeout)
            return None

    def _answer(self, messages: list[dict[str, str]], answers: "SimpleQueue[str | None]") -> None:
        import httpx  # noqa: PLC0415 - slow to import, and most users have no LLM

        answer = None
        request = {"model": self._model, "messages": messages, "max_tokens": _MOST_TOKENS, "temperature": 0.3}
        try:
            choice: Any = self._client.post(self._url, json=request).raise_for_status().json()["choices"][0]
            if choice.get("finish_reason") != "length":
                answer = choice["message"]["content"].strip().strip('"')
        except httpx.HTTPStatusError as error:
            logger.warning("The LLM answered %d. Check its address, model and key.", error.response.status_code)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError, AttributeError) as error:
            logger.warning("The LLM gave no usable answer (%s).", type(error).__name__)
        finally:
            self._slots.release()
            answers.put(answer)

    @cached_property
    def _client(self) -> "httpx.Client":
        import httpx  # noqa: PLC0415

        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        # A proxy from the environment would be sent members' text.
        return httpx.Client(headers=headers, timeout=_LOADING_SECONDS, trust_env=False)


def _question(fields: Mapping[str, str]) -> dict[str, str]:
    return {"role": "user", "content": json.dumps(fields, ensure_ascii=False).encode(errors="replace").decode()}
