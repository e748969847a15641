-- For StarRocks, which must reach the warehouse's files. See docs/iceberg-rest.md for what is and is not tested.
-- For a warehouse on S3, add aws.s3.endpoint, aws.s3.access_key and aws.s3.secret_key to either catalog.

-- Iceberg tables, as current as their source. The warehouse "default" does not wait, and is up to the warm SLA behind.
CREATE EXTERNAL CATALOG streamhouse PROPERTIES (
    "type" = "iceberg",
    "iceberg.catalog.type" = "rest",
    "iceberg.catalog.uri" = "http://127.0.0.1:7480/iceberg",
    "iceberg.catalog.warehouse" = "default$fresh",
    "iceberg.catalog.security" = "oauth2",
    "iceberg.catalog.oauth2.credential" = "admin:TOKEN",
    "enable_iceberg_metadata_cache" = "false"
);
SELECT status, count(*) FROM streamhouse.shop.orders GROUP BY status;

-- Paimon tables. The path is the workspace's folder in the warehouse, and a table goes by the last part of its
-- warm_location in sys.tables.
CREATE EXTERNAL CATALOG streamhouse_paimon PROPERTIES (
    "type" = "paimon",
    "paimon.catalog.type" = "filesystem",
    "paimon.catalog.warehouse" = "s3://lake/warehouse/default"
);
SELECT count(*) FROM streamhouse_paimon.shop.`orders-7-5f1c09aa`;
