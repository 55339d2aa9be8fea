"""What every import shares: it reads another system's file, and proposes changes to the governance files."""
