"""Two ways to answer a send of A2A 1.0."""


def finished():
    return {"id": "1", "contextId": "1", "status": {"state": "TASK_STATE_COMPLETED"}}


def bare(request):
    reply = {"jsonrpc": "2.0", "id": request["id"]}
    if request["method"] == "SendMessage":
        return {**reply, "result": finished()}  # expect: missing-result-field
    return {**reply, "error": {"code": -32601, "message": "Method not found"}}


def wrapped(request):
    reply = {"jsonrpc": "2.0", "id": request["id"]}
    if request["method"] == "SendMessage":
        return {**reply, "result": {"task": finished()}}
    return {**reply, "error": {"code": -32601, "message": "Method not found"}}
