"""The places where the lake keeps data, each as a `Store`."""
