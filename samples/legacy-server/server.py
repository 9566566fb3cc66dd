from mcp.server.fastmcp import Context, FastMCP

app = FastMCP("notes", event_store=object())  # expect: removed-feature


@app.tool()
async def delete(ctx: Context):
    await ctx.info("deleting")  # expect: deprecated-feature=note
    await ctx.elicit("Sure?", bool)  # expect: removed-feature
    await ctx.session.list_roots()  # expect: deprecated-feature=note


def is_alive(database, host):
    return database.send_ping() and host.run("ping")
