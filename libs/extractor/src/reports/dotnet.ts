/** The XML formats of .NET: Visual Studio's TRX, NUnit's and xUnit.net's. */
import { joinMessage, qualify, type TestCase, type TestStatus } from './test-report';
import { findAll, findText, type XmlElement } from './xml';

function toStatus(outcome: string): TestStatus {
  if (/^(?:pass|success|true|completed|warning)/i.test(outcome)) return 'passed';
  return /^(?:fail|false|error|timeout|aborted)/i.test(outcome) ? 'failed' : 'skipped';
}

export function readTrx(root: XmlElement): TestCase[] {
  const classNames = new Map(
    findAll(root, 'UnitTest').map((test) => [
      test.attributes.id,
      // An assembly's name may follow the class's.
      findAll(test, 'TestMethod')[0]?.attributes.className?.split(',')[0],
    ]),
  );
  // The result of a data-driven test has one inside it for each row.
  const getLeaves = (result: XmlElement): XmlElement[] => {
    const inner = findAll(result, 'UnitTestResult');
    return inner.length > 0 ? inner.flatMap(getLeaves) : [result];
  };
  return findAll(root, 'UnitTestResult')
    .flatMap(getLeaves)
    .map((result) => ({
      name: qualify(classNames.get(result.attributes.testId), result.attributes.testName ?? ''),
      status: toStatus(result.attributes.outcome ?? ''),
      message: joinMessage(findText(result, 'Message'), findText(result, 'StackTrace')),
    }));
}

export function readNunit(root: XmlElement): TestCase[] {
  return findAll(root, 'test-case').map((test) => {
    const { fullname, name = '', result, success = '', executed } = test.attributes;
    return {
      name: fullname ?? name,
      status: executed === 'False' ? 'skipped' : toStatus(result ?? success),
      message: getMessage(test),
    };
  });
}

export function readXunit(root: XmlElement): TestCase[] {
  return findAll(root, 'test').map((test) => {
    const { name = '', result = '' } = test.attributes;
    return { name, status: toStatus(result), message: getMessage(test) };
  });
}

function getMessage(test: XmlElement): string {
  return joinMessage(findText(test, 'message'), findText(test, 'stack-trace'));
}
