media = declare_dependency(dependencies: [base])
