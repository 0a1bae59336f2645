"""Dask's clients and futures in another process than the kernel, and on their way back to it.

A client needs its event loop and its sockets, and a fork has neither. So there it is dormant, and
its first use connects it afresh, as a client of its own: that takes the network, which asks first,
and whatever it releases, the kernel's client still holds.
"""

from __future__ import annotations

import collections
import importlib
import sys
import threading
from typing import Any

_WITHIN_KERNEL = "inproc://"
# Dropping these would run their finalisers. A default client is otherwise held only weakly.
_kept: list[Any] = []
_copies: dict[str, Any] = {}


def _is(thing: Any, module: str, name: str) -> bool:
    return issubclass(type(thing), getattr(sys.modules.get(f"distributed.{module}"), name, ()))


def default_client() -> Any:
    module = sys.modules.get("distributed.client")
    client = module and module._get_global_client()
    return client if client and client.status == "running" else None


def _contact(client: Any) -> dict[str, Any]:
    """What it takes to connect as this client did."""
    if "_muse_contact" in vars(client):
        return dict(client._muse_contact)
    if client.status != "running":
        raise TypeError("its Dask client is closed")
    return {
        "id": client.id,
        "address": client.scheduler.address,
        "security": client.security,
        "default": client is default_client(),
        "fields": set(vars(client)),
    }


def _dormant(kind: type) -> type:
    def connect_for(client: Any, name: str) -> Any:
        if name not in client._muse_contact["fields"]:
            raise AttributeError(name)
        _connect(client, kind)
        return getattr(client, name)

    return type(kind.__name__, (kind,), {"__getattr__": connect_for})


def _put_to_sleep(client: Any, contact: dict[str, Any]) -> None:
    """It keeps only what Dask reads without meaning to use the cluster."""
    earlier = vars(client).copy()
    _kept.append((client, earlier))
    vars(client).clear()
    vars(client).update(
        _muse_contact=contact,
        id=contact["id"],
        status="running",
        # A future of another generation is dropped without a word to the scheduler.
        generation=-1,
        futures=earlier.get("futures", {}),
        refcount=earlier.get("refcount", collections.defaultdict(int)),
        _refcount_lock=threading.RLock(),
        _scheduler_identity=earlier.get("_scheduler_identity", {"address": contact["address"]}),
    )
    client.__class__ = _dormant(type(client))
    if contact["default"]:
        sys.modules["distributed.client"]._set_global_client(client)
        within = contact["address"].startswith(_WITHIN_KERNEL)
        sys.modules["dask"].config.set(scheduler="sync" if within else "dask.distributed")


def _connect(client: Any, kind: type) -> None:
    contact, futures, counts = client._muse_contact, client.futures, client.refcount
    if contact["address"].startswith(_WITHIN_KERNEL):
        raise RuntimeError("This Dask cluster runs inside the kernel, where no check can reach it.")
    client.__class__ = kind
    del client._muse_contact
    sys.modules["distributed.client"].Client.__init__(
        client, contact["address"], security=contact["security"], set_as_default=contact["default"]
    )
    known = client.sync(client.scheduler.get_task_status, keys=list(futures))
    for key, state in futures.items():
        state.__init__(key)
        if not known[key]:
            state.cancel(msg="The notebook has let go of this result since.")
    client.futures.update(futures)
    client.refcount.update(counts)
    keys = [key for key in futures if known[key]]
    client._send_to_scheduler({"op": "client-desires-keys", "keys": keys})


def disconnect_clients() -> None:
    """In a fork, before any of the notebook's code runs there."""
    module = sys.modules.get("distributed.client")
    for client in list(module.Client._instances) if module else ():
        if client.status == "running" and "_muse_contact" not in vars(client):
            _put_to_sleep(client, _contact(client))


def reduce(thing: Any) -> Any:
    """For a new Python, in which a client is dormant too."""
    if "distributed" not in sys.modules:
        return NotImplemented
    if _is(thing, "client", "Client"):
        return _copied_client, (_contact(thing),)
    if _is(thing, "client", "Future") and thing._client:
        return _copied_future, (thing.key, thing._client)
    return NotImplemented


def _copied_client(contact: dict[str, Any]) -> Any:
    if contact["id"] not in _copies:
        kind = importlib.import_module("distributed.client").Client
        _put_to_sleep(_copies.setdefault(contact["id"], object.__new__(kind)), contact)
    return _copies[contact["id"]]


def _copied_future(key: Any, client: Any) -> Any:
    future = sys.modules["distributed.client"].Future(key, client)
    future._generation = None
    return future


def reduce_to_live(thing: Any) -> Any:
    """For a rewind, which leaves the kernel its own clients and clusters."""
    if "distributed" not in sys.modules:
        return NotImplemented
    if _is(thing, "client", "Client"):
        return _live, ("client", "Client", "id", thing.id)
    if _is(thing, "deploy.spec", "SpecCluster"):
        return _live, ("deploy.spec", "SpecCluster", "name", thing.name)
    if _is(thing, "client", "Future") and thing._client:
        return _live_future, (thing.key, thing._client)
    return NotImplemented


def _live(module: str, kind: str, field: str, value: str) -> Any:
    for one in list(getattr(sys.modules[f"distributed.{module}"], kind)._instances):
        if getattr(one, field) == value and getattr(one.status, "value", one.status) == "running":
            return one
    raise TypeError("its connection to the Dask cluster has been closed since")


def _live_future(key: Any, client: Any) -> Any:
    with client._refcount_lock:
        if key not in client.futures:
            raise TypeError("the Dask cluster has let go of its data since")
        return sys.modules["distributed.client"].Future(key, client)
