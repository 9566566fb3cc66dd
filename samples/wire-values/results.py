"""Values that the schema does not allow under their keys, beside some that it does."""

REVISION = "2026-07-28"
EXTENSIONS = {"io.modelcontextprotocol/tasks": {}}


def listing(tools):
    return {
        "resultType": "success",  # expect: invalid-wire-value
        "tools": tools,
        "ttlMs": -1,  # expect: invalid-wire-value
        "cacheScope": "session",  # expect: invalid-wire-value
    }


def page(contents):
    return {"resultType": "complete", "contents": contents, "ttlMs": 0, "cacheScope": "private"}


def started(task_id):
    return {"resultType": "task", "taskId": task_id}
