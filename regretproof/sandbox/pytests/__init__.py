"""An instructor's pytest tests, run against a student's file.

pytest runs in one confined process and the student's code in another, so the code can neither read a test nor report
on itself. The tests import a stand-in for the student's module, whose calls `relay` carries across.
"""
