"""The run: land, build, audit and publish, all or nothing."""
