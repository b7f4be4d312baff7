"""Readers for the table and text formats that several models output. They never raise, and run in linear time."""
