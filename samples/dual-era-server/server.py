from mcp.server.mcpserver import Context


async def delete(ctx: Context):
    await ctx.elicit("Sure?", bool)  # expect: removed-feature


async def archive(ctx: Context):
    if ctx.protocol_version >= "2026-07-28":  # expect: negotiation-branch=note
        return "ask through an interim result"
    return await ctx.elicit("Sure?", bool)
