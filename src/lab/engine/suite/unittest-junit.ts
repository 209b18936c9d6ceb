/**
 * Runs a Python script or `-m module`, and writes the results of its unittest run to $REPORT_FILE as JUnit XML.
 * It only listens to the result object, so Django's own runner, or the app's subclass of it, stays in charge.
 */
export const UNITTEST_JUNIT = `import os, runpy, sys, traceback, unittest
from xml.etree import ElementTree

suite = ElementTree.Element("testsuite")
cases = {}

def case_of(test):
    if not isinstance(test, unittest.TestCase) or type(test).__name__ == "_FailedTest":
        return suite
    test = getattr(test, "test_case", test)
    if id(test) not in cases:
        classname, _, name = test.id().rpartition(".")
        cases[id(test)] = test, ElementTree.SubElement(suite, "testcase", classname=classname, name=name)
    return cases[id(test)][1]

def fail(test, error=None):
    message = "".join(traceback.format_exception_only(*error[:2])) if error else "unexpected success"
    ElementTree.SubElement(case_of(test), "failure", message=message)

def skip(test, *_):
    if case_of(test) is not suite:
        ElementTree.SubElement(case_of(test), "skipped")

def listen(name, listener):
    original = getattr(unittest.TestResult, name)
    def method(self, *args):
        if isinstance(self, unittest.TextTestResult):
            listener(*args)
        return original(self, *args)
    setattr(unittest.TestResult, name, method)

listen("addSuccess", case_of)
listen("addError", fail)
listen("addFailure", fail)
listen("addUnexpectedSuccess", fail)
listen("addSubTest", lambda test, _, error: error and fail(test, error))
listen("addSkip", skip)
listen("addExpectedFailure", skip)
listen("stopTestRun", lambda: ElementTree.ElementTree(suite).write(os.environ["REPORT_FILE"], encoding="utf-8"))

del sys.argv[0]
if sys.argv[0] == "-m":
    del sys.argv[0]
    sys.path[0] = os.getcwd()
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
else:
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    runpy.run_path(sys.argv[0], run_name="__main__")
`;
