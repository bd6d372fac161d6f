"""Open the stores that a member's settings name."""

from collections.abc import Mapping

from fedkg.manifest.endpoints import FolderStoreSettings, S3StoreSettings, StoreSettings
from fedkg.store.folder import FolderStore
from fedkg.store.interface import Store


def open_stores(settings: Mapping[str, StoreSettings]) -> dict[str, Store]:
    return {member: _open_store(each) for member, each in settings.items()}


def _open_store(settings: StoreSettings) -> Store:
    if isinstance(settings, FolderStoreSettings):
        return FolderStore(settings.path)
    if isinstance(settings, S3StoreSettings):
        from fedkg.store.s3 import S3Store

        return S3Store(settings)
    from fedkg.store.fastdfs import FastDFSStore

    return FastDFSStore(settings)
