import type { Request } from './check.ts';

/** Builds the text of an operation in which every field has a unique alias and every argument is a variable. */
export class OperationBuilder {
  #variableDefinitions: string[] = [];
  #variables = {};
  #aliasCount = 0;

  /** `after` is always declared, so that the request for the next page only has to set a variable. */
  buildCall(field, values: object) {
    const args = field.args.flatMap((argument) => {
      const value = values[argument.name];
      if (value === undefined && argument.name !== 'after') return [];
      const variable = `v${this.#variableDefinitions.length}`;
      this.#variableDefinitions.push(`$${variable}: ${argument.type}`);
      this.#variables[variable] = value;
      return [`${argument.name}: $${variable}`];
    });
    return `${field.name}_${this.#aliasCount++}: ${field.name}${args.length > 0 ? `(${args.join(', ')})` : ''}`;
  }

  buildRequest(operation: string, selection: string): Request {
    const definitions = this.#variableDefinitions.length > 0 ? `(${this.#variableDefinitions.join(', ')})` : '';
    return {
      query: `${operation} ${definitions} { ${selection} }`,
      variables: JSON.parse(JSON.stringify(this.#variables)),
    };
  }
}
