"""Federated knowledge-graph completion."""

from fedkg.threads import set_thread_defaults

set_thread_defaults()
