"""The pages that signed links lead to: reporting on a field, and unsubscribing."""
