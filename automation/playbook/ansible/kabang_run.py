"""Reports each host's result to Kabang, and ends the play if Kabang is gone. Both go over file descriptor 3."""

import contextlib
import json
import multiprocessing
import os
import select
import signal
import threading

from ansible.plugins.callback import CallbackBase
from ansible.plugins.inventory import BaseInventoryPlugin
from ansible.plugins.loader import callback_loader

LIFELINE = 3
SILENCE_SECONDS = 15
MOST_CHARACTERS = 2000


def end_play():
    # From ansible-core 2.19 on, each worker leads a process group of its own.
    for worker in multiprocessing.active_children():
        with contextlib.suppress(OSError):
            os.killpg(worker.pid, signal.SIGKILL)
    os.killpg(0, signal.SIGKILL)


def watch():
    try:
        while select.select([LIFELINE], [], [], SILENCE_SECONDS)[0] and os.read(LIFELINE, 1024):
            pass
    finally:
        end_play()


def report(**fields):
    try:
        with open(LIFELINE, "w", closefd=False) as lifeline:
            lifeline.write(json.dumps(fields) + "\n")
    except OSError:
        # Ansible would only warn, and go on with nobody watching.
        end_play()


def message_of(result):
    failed_items = [item for item in result.get("results") or [] if isinstance(item, dict) and item.get("failed")]
    result = failed_items[0] if failed_items else result
    text = " ".join(str(result[key]).strip() for key in ("censored", "msg", "stderr") if result.get(key))
    # A secret that is cut in two would not be recognised, so only whole words are kept.
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS].rpartition(" ")[0] + " ..."


class InventoryModule(BaseInventoryPlugin):
    """Reads no inventory. Ansible asks it early, so it can add the callback and leave the user's own in place."""

    NAME = "kabang_run"

    def verify_file(self, path):
        callback_loader.add_directory(os.path.dirname(__file__))
        return False


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "kabang_run"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.stopped_early = False
        self.batch = []
        self.fatal = set()
        self.unreached = set()

    def v2_playbook_on_start(self, playbook):
        report(event="started")
        threading.Thread(target=watch, daemon=True).start()

    def v2_playbook_on_play_start(self, play):
        self.batch = [host.name for host in play.get_variable_manager()._inventory.get_hosts(play.hosts)]

    def report_error(self, result, unreachable):
        if result._task.any_errors_fatal or result._task.run_once:
            self.fatal.add(result._host.get_name())
        error = f"{result._task.get_name()}: {message_of(result._result)}"
        report(event="error", host=result._host.get_name(), error=error, unreachable=unreachable)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        if not ignore_errors:
            self.report_error(result, False)

    def v2_runner_on_unreachable(self, result):
        self.unreached.add(result._host.get_name())
        self.report_error(result, True)

    def v2_runner_on_ok(self, result):
        # Only a module's result has an invocation: a task such as debug succeeds without a connection.
        connected = "invocation" in result._result or result._task.action.endswith("wait_for_connection")
        if connected and not result._task.delegate_to and result._host.get_name() in self.unreached:
            self.unreached.remove(result._host.get_name())
            report(event="reached", host=result._host.get_name())

    def v2_playbook_on_no_hosts_remaining(self):
        self.stopped_early = True

    def v2_playbook_on_stats(self, stats):
        hosts = {host: stats.summarize(host) for host in stats.processed}
        lost = {*stats.failures, *stats.dark}
        # When a play loses all of its hosts, Ansible leaves out the later plays without a word.
        all_lost = bool(self.batch) and lost.issuperset(self.batch)
        report(event="recap", hosts=hosts, cut=self.stopped_early or all_lost or bool(self.fatal & lost))
