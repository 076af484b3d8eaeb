"""What a reviewer does: finding cases, deciding, fixing and undoing."""
