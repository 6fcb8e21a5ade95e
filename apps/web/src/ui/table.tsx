import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSteadyRows } from './steady-rows';

export interface Column<Row> {
  readonly label: string;
  readonly cell: (row: Row) => ReactNode;
  /** Makes the column sortable. Null always sorts last. */
  readonly order?: (row: Row) => string | number | null;
  readonly kind?: 'number' | 'wide' | 'actions';
}

export interface Sort {
  readonly label: string;
  readonly isAscending: boolean;
}

interface TableProps<Row> {
  readonly label: string;
  readonly rows: readonly Row[];
  readonly getKey: (row: Row) => string | number;
  readonly columns: readonly Column<Row>[];
  readonly sort?: Sort;
  readonly onSort?: (sort: Sort) => void;
}

/** On a narrow screen each row becomes a card, and its cells show their labels. */
export function Table<Row>({ label, rows, getKey, columns, sort, onSort }: TableProps<Row>): ReactNode {
  const order = columns.find((column) => column.label === sort?.label)?.order;
  const {
    rows: shown,
    isGone,
    areaRef,
    changesBar,
  } = useSteadyRows(sorted(rows, order, sort?.isAscending), getKey, { order: JSON.stringify(sort) });
  const hasActions = columns.some(({ kind }) => kind === 'actions');
  return (
    <div className="table-area" ref={hasActions ? areaRef : undefined}>
      {changesBar}
      <table className={onSort ? 'table sortable' : 'table'} aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => {
              const own = sort?.label === column.label ? sort : undefined;
              const isAscending = own ? !own.isAscending : column.kind !== 'number';
              return (
                <th
                  key={column.label}
                  className={column.kind}
                  aria-sort={own && (own.isAscending ? 'ascending' : 'descending')}
                >
                  {column.order && onSort ? (
                    <button type="button" onClick={() => onSort({ label: column.label, isAscending })}>
                      {column.label}
                      {own && (own.isAscending ? <ArrowUp size={12} /> : <ArrowDown size={12} />)}
                    </button>
                  ) : (
                    <span className={column.kind === 'actions' ? 'unseen' : undefined}>{column.label}</span>
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr key={getKey(row)} inert={isGone(row)} aria-hidden={isGone(row) || undefined}>
              {columns.map((column) => (
                <td key={column.label} className={column.kind} data-label={column.label}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function sorted<Row>(rows: readonly Row[], order: Column<Row>['order'], isAscending = true): readonly Row[] {
  if (!order) return rows;
  return rows.toSorted((first, second) => {
    const a = order(first);
    const b = order(second);
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (Number(a > b) - Number(a < b)) * (isAscending ? 1 : -1);
  });
}
