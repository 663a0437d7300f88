from dataset_server import server

__all__ = ["server"]
