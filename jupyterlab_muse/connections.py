"""Adjusts the server's connections between a page and a kernel."""

import asyncio
from typing import Any

from jupyter_server.gateway.connections import GatewayWebSocketConnection


def adjust_connections(settings: dict[str, Any]) -> None:
    configured: Any = settings["kernel_websocket_connection_class"]

    class PromptConnection(configured):  # type: ignore[misc]
        """Otherwise TCP holds back each reply's later messages, for 40 ms a request to a kernel."""

        def connect(self) -> Any:
            self.websocket_handler.set_nodelay(True)
            return super().connect()

    class GatewayConnection(PromptConnection):
        """Opens no line to the gateway for a page that is about to hang up.

        A browser drops a socket whose protocol is declined, as it is here, and opens another.
        Jupyter Server would leave the first one's line open, under the same session, and the kernel
        would send some replies there, where they are lost.
        """

        _is_declined = False
        _opening: "asyncio.Future[None] | None" = None

        async def connect(self) -> None:
            page = self.websocket_handler
            asked = "Sec-WebSocket-Protocol" in page.request.headers
            if asked and not page.selected_subprotocol and not self._is_declined:
                self._is_declined = True
            else:
                await super().connect()

        def handle_incoming_message(self, message: str) -> None:
            pass_on = super().handle_incoming_message
            if not self._is_declined:
                pass_on(message)
                return
            # A client that speaks has stayed after all.
            self._opening = self._opening or asyncio.ensure_future(self.connect())
            self._opening.add_done_callback(lambda _: pass_on(message))

    is_gateway = issubclass(configured, GatewayWebSocketConnection)
    adjusted = GatewayConnection if is_gateway else PromptConnection
    settings["kernel_websocket_connection_class"] = adjusted
