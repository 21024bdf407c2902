"""uvicorn's fast HTTP parser, with two gaps closed."""

import re

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEADERS = 2**19
_OFFER_OF_HTTP2 = re.compile(rb"\r\nupgrade: *h2c(?=\r\n|\Z)", re.IGNORECASE)


class Protocol(HttpToolsProtocol):
    _between_requests = True
    _since_content = 0

    def data_received(self, data: bytes | memoryview) -> None:
        self._since_content += len(data)
        if self._between_requests:
            # Java's client makes this offer on every plain request, and the parser would then drop the body.
            head, blank_line, rest = bytes(data).partition(b"\r\n\r\n")
            data = _OFFER_OF_HTTP2.sub(b"", head) + blank_line + rest
        super().data_received(data)
        # The parser has no limit of its own, so anyone could fill the memory with one endless header.
        if self._since_content > MAX_HEADERS and not self.transport.is_closing():
            self.send_400_response("The headers are too large.")

    def on_message_begin(self) -> None:
        self._between_requests = False
        super().on_message_begin()

    def on_body(self, body: bytes) -> None:
        self._since_content = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._between_requests, self._since_content = True, 0
        super().on_message_complete()
