"""What is true in the example: its companies, people, assets and orders, before any system records them."""
