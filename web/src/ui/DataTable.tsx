import { Table, VisuallyHidden } from '@mantine/core';
import type { ReactNode } from 'react';
import { common } from '../i18n/common.ts';
import classes from './ui.module.css';

interface DataTableProps<Item> {
  label: string;
  items: Item[];
  /** Each column's title, and what it shows of an item. */
  columns: [title: string, cell: (item: Item) => ReactNode][];
  actions?: (item: Item) => ReactNode;
}

/** A table that becomes a list of records on a phone. */
export function DataTable<Item extends { id: string }>(props: DataTableProps<Item>): ReactNode {
  const { label, items, columns, actions } = props;
  return (
    <div className={classes.tableFrame}>
      <Table className={classes.table} aria-label={label} horizontalSpacing="sm" verticalSpacing={8}>
        <Table.Thead>
          <Table.Tr>
            {columns.map(([title]) => (
              <Table.Th key={title}>{title}</Table.Th>
            ))}
            {actions && (
              <Table.Th>
                <VisuallyHidden>{common.actions}</VisuallyHidden>
              </Table.Th>
            )}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {items.map((item) => (
            <Table.Tr key={item.id}>
              {columns.map(([title, cell]) => (
                <Table.Td key={title} data-title={title}>
                  {cell(item)}
                </Table.Td>
              ))}
              {actions && (
                <Table.Td className={classes.actions}>
                  <div>{actions(item)}</div>
                </Table.Td>
              )}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}
