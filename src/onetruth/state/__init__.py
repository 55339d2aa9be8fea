"""The state database: releases, batches and the Iceberg catalog. The only code that touches it."""
