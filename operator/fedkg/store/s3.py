"""A store in a bucket of any S3 server."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.parse import urlsplit

import boto3
import botocore.loaders
import botocore.session
import urllib3
from botocore import exceptions
from botocore.config import Config

from fedkg.errors import InputError
from fedkg.manifest.endpoints import S3StoreSettings
from fedkg.store.interface import AccessDenied, NotStored, StoreUnreachable, TooLarge

CLIENT_CONFIG = Config(
    # Short, because a reader has other copies to try and a deadline to meet.
    connect_timeout=5,
    read_timeout=15,
    retries={"mode": "standard", "total_max_attempts": 2},
    # Many S3 servers lack the newer checksums, and every reader checks the file's SHA-256.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
# Shared, because each session would take 0.15 s to parse the description of the S3 API again.
_API_DESCRIPTIONS = botocore.loaders.create_loader()


class S3Store:
    def __init__(self, settings: S3StoreSettings) -> None:
        self._bucket = settings.bucket
        self._prefix = settings.prefix
        if settings.ca and not settings.ca.is_file():
            raise InputError(f"{settings.ca}: no such file. Give the PEM file of the S3 server's authority.")
        config = CLIENT_CONFIG
        if settings.anonymous:
            config = config.merge(Config(signature_version=botocore.UNSIGNED))
        if certificate := settings.client_certificate:
            config = config.merge(
                Config(client_cert=(str(certificate), str(settings.client_key or certificate)))
            )
        if urlsplit(settings.endpoint or "").hostname in ("127.0.0.1", "localhost"):
            config = config.merge(Config(proxies={}))  # A proxy would dial its own loopback.
        session = botocore.session.Session()
        session.register_component("data_loader", _API_DESCRIPTIONS)
        if settings.credentials:
            session.set_config_variable("credentials_file", str(settings.credentials))
        try:
            self._client = boto3.Session(botocore_session=session, profile_name=settings.profile).client(
                "s3",
                endpoint_url=settings.endpoint,
                region_name=settings.region,
                verify=str(settings.ca) if settings.ca else None,
                config=config,
            )
        except (exceptions.BotoCoreError, ValueError) as error:
            raise InputError(f"The store s3://{self._bucket}: {error}. Correct its settings.") from error

    def put(self, name: str, content: bytes) -> str:
        with self._locating(name) as location:
            self._client.put_object(**location, Body=content)
        return name

    def get(self, key: str, max_bytes: int) -> bytes:
        with self._locating(key) as location, closing(self._client.get_object(**location)["Body"]) as body:
            content: bytes = body.read(max_bytes + 1)
            if len(content) > max_bytes:
                raise TooLarge(f"{self._describe(key)}: larger than {max_bytes} bytes")
            # A read at the end checks that the body arrived whole.
            body.read(1)
        return content

    def delete(self, key: str) -> None:
        with suppress(NotStored), self._locating(key) as location:
            self._client.delete_object(**location)

    def _describe(self, key: str) -> str:
        return f"s3://{self._bucket}/{self._prefix}{key}"

    @contextmanager
    def _locating(self, key: str) -> Iterator[dict[str, str]]:
        # Some servers resolve dots as a file system does.
        if ".." in key.split("/"):
            raise AccessDenied(f"{key!r} leads outside the store {self._describe('')}")
        try:
            yield {"Bucket": self._bucket, "Key": self._prefix + key}
        except exceptions.ClientError as error:
            report = f"{self._describe(key)}: {error}"
            if error.response["Error"].get("Code") == "NoSuchKey":
                raise NotStored(report) from error
            if error.response["ResponseMetadata"]["HTTPStatusCode"] in (401, 403):
                raise AccessDenied(report) from error
            raise StoreUnreachable(report) from error
        except exceptions.NoCredentialsError as error:
            raise AccessDenied(
                f"{self._describe(key)}: no credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
                "or name an AWS profile in the store's settings."
            ) from error
        except (exceptions.BotoCoreError, urllib3.exceptions.HTTPError) as error:
            raise StoreUnreachable(f"{self._describe(key)}: {error}") from error
