class RpcError(Exception):
    pass


class VersionRefused(RpcError):
    pass
