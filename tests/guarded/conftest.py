def pytest_addoption(parser):
    parser.addoption("--journal", help="a file that a fixture writes its steps to")
